import subprocess
import sys

import pytest

from pricelake.core import domains


@pytest.mark.parametrize(
    ("host", "code"),
    [("a.co.uk", "GB"), ("a.de", "DE"), ("a.com", None), ("10.0.0.12", None), (None, None)],
)
def test_the_country_of_a_host(host, code):
    assert domains.country(host) == code


def test_the_list_is_loaded_at_first_use_with_no_network_and_no_cache(tmp_path):
    script = """
import sys
import pricelake.spiders.readers
from pricelake.core import domains
assert "tldextract" not in sys.modules
def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
assert domains.is_country_suffix("co.uk") and not domains.is_country_suffix("co.de")
"""
    subprocess.run([sys.executable, "-c", script], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
