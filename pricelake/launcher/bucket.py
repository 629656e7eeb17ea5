"""Makes the bucket of a shared lake on S3, for docker-compose.yml's init step."""

import os
import time
from urllib.parse import urlsplit

from pyarrow import fs

from pricelake.config.home import LAKE_VARIABLE
from pricelake.lake.home import Home


def make_bucket(url: str) -> None:
    """Return once the lake can be written to. A new store answers some time before that."""
    store, _ = fs.FileSystem.from_uri(f"{url}{'&' if '?' in url else '?'}allow_bucket_creation=1")
    deadline = time.monotonic() + 120
    while True:
        try:
            store.create_dir(urlsplit(url).netloc)
            Home().lake.exists("format.json")
            return
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)


if __name__ == "__main__":
    make_bucket(os.environ[LAKE_VARIABLE])
