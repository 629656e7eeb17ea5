import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.cluster.airflow_api import AirflowApi
from tests.cluster.compose import PATH, PROGRAMS, Cluster


@pytest.fixture(scope="session", autouse=True)
def _programs():
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=PATH)]:
        end = pytest.fail if os.environ.get("REQUIRE_CLUSTER") else pytest.skip
        end(f"PATH lacks {', '.join(missing)}. .ci/run shows how to install them.")


@pytest.fixture(scope="session")
def cluster(request):
    # Not under pytest's own folder, which the user that runs Postgres cannot enter.
    with tempfile.TemporaryDirectory(prefix="cluster-") as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.up()
            yield cluster
        finally:
            logs = [cluster.log(name) for name in cluster.running]
            cluster.down()
            if request.session.testsfailed:
                print(*logs, sep="\n")


@pytest.fixture(scope="session")
def airflow(cluster):
    with closing(AirflowApi(cluster)) as api:
        yield api
