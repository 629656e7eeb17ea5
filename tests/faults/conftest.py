import logging
import uuid
from typing import NamedTuple

import pytest
from moto.server import ThreadedMotoServer
from pyarrow import fs

from pricelake.lake.home import Home
from tests.faults.relay import Relay
from tests.faults.story import copy, price_file, tables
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


@pytest.fixture(scope="session")
def moto():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture
def relay(moto, home, monkeypatch):
    """The home's lake is a new bucket, behind this relay."""
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "hush-hush")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with Relay(moto) as relay:
        bucket = f"prices-{uuid.uuid4().hex[:8]}"
        query = f"endpoint_override=127.0.0.1:{relay.port}&scheme=http&region=us-east-1"
        store, _ = fs.FileSystem.from_uri(f"s3://{bucket}?{query}&allow_bucket_creation=true")
        store.create_dir(bucket)
        (home.path / "settings.yaml").write_text(f"lake: s3://{bucket}/lake?{query}")
        yield relay
