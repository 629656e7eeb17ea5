import subprocess
import sys

from pricelake.launcher.environment import environment

EXPORT = """
import runpy
from airflow import plugins_manager, settings
from pricelake.spiders import secrets
from pricelake.lake.home import Home
from pricelake.config.sites import load_site

site = load_site(Home(), "shop")
runpy.run_path(f"{settings.DAGS_FOLDER}/crawl_sites.py")["export_secrets"](site)
print(secrets.resolve(site))
"""
SITE = """
start_urls: [https://shop.example/]
flow: [{get: /}]
secrets:
  user: {connection: shop, field: login}
  password: {connection: shop, env: FALLBACK}
"""


def test_a_connection_reaches_the_flow_and_comes_before_the_environment(home):
    (home.sites / "shop.yaml").write_text(SITE)
    given = {"AIRFLOW_CONN_SHOP": "http://ann:pass%20word@shop.example", "FALLBACK": "other"}
    done = subprocess.run(
        [sys.executable, "-c", EXPORT],
        env=environment(home, 0) | given,
        capture_output=True,
        text=True,
    )
    assert done.stdout.endswith("{'user': 'ann', 'password': 'pass word'}\n"), done.stderr
