import subprocess
import sys
from base64 import b64encode

from pricelake.launcher.environment import environment

EXPORT = """
from airflow.sdk import Connection
from pricelake.launcher.connections import export_secrets
from pricelake.spiders.request_options import RequestOptions
from pricelake.spiders import secrets
from pricelake.lake.home import Home
from pricelake.config.site_files import load_site

site = load_site(Home(), "shop")
export_secrets(Connection.get, Home(), site)
options = RequestOptions.of(site, Home())
print(secrets.resolve(site), options.headers, options.proxy.url, options.proxy.credentials)
"""
SITE = """
start_urls: [https://shop.example/]
flow: [{get: /}]
headers: {X-Key: {connection: shop}}
secrets:
  user: {connection: shop, field: login}
  password: {connection: shop, env: FALLBACK}
"""


def test_a_connection_reaches_the_crawl_and_comes_before_the_environment(home):
    (home.sites / "shop.yaml").write_text(SITE)
    given = {"AIRFLOW_CONN_SHOP": "http://ann:pass%20word@shop.example", "FALLBACK": "other"}
    given["AIRFLOW_CONN_OFFICE"] = "http://bob:a%2Fb%40c@proxy.example:3128"
    (home.path / "settings.yaml").write_text("proxy: {connection: office}")
    done = subprocess.run(
        [sys.executable, "-c", EXPORT],
        env=environment(home, 0) | given,
        capture_output=True,
        text=True,
    )
    assert done.stdout.endswith(
        "{'user': 'ann', 'password': 'pass word'} {'X-Key': 'pass word'} "
        f"http://proxy.example:3128 {b64encode(b'bob:a/b@c').decode()}\n"
    ), done.stderr
