from typing import NamedTuple

import pytest

from pricelake.lake.home import Home
from tests.batches import copy
from tests.faults.relay import Relay
from tests.faults.story import price_file, tables
from tests.faults.victim import Victim


class Story(NamedTuple):
    built: Home
    """With one import, published."""
    landed: Home
    """With the next import too, validated but not built."""
    importing: tuple
    """The command that takes `built` to `after`."""
    before: dict
    after: dict


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    built = Home(folder / "built")
    importing = ("import", price_file(folder, 2, 75, offers=14), "--site", "a")
    assert Victim(built, "import", price_file(folder, 3, 50), "--site", "a").end()[0] == 0
    landed = copy(built, folder / "landed")
    assert Victim(landed, *importing, "--no-build").end()[0] == 0
    done = copy(landed, folder / "done")
    assert Victim(done, "build").end()[0] == 0
    return Story(built, landed, importing, tables(built), tables(done))


@pytest.fixture
def relay(s3_port, s3_url, home):
    """The home's lake is a new bucket, behind this relay."""
    with Relay(s3_port) as relay:
        url = s3_url.replace(f":{s3_port}", f":{relay.port}")
        (home.path / "settings.yaml").write_text(f"lake: {url}")
        yield relay
