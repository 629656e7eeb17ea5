import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pricelake.core.errors import PricelakeError
from pricelake.lake.lease import Lease


def test_holders_take_turns(home):
    lake, events = home.lake, []

    def hold(_):
        with Lease(lake, "build"):
            events.append("in")
            time.sleep(0.01)
            events.append("out")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(hold, range(6)))
    assert events == ["in", "out"] * 6


def test_a_live_holder_is_named_and_a_killed_one_frees_the_lease(home):
    script = f"""
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
with Lease(Home({str(home.path)!r}).lake, "build"):
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(PricelakeError, match=f"process {holder.pid}"):
            Lease(home.lake, "build", timeout=0).__enter__()
        holder.kill()
    with Lease(home.lake, "build", timeout=0):
        assert len(home.lake.keys("leases")) == 1


def test_the_claim_of_a_silent_machine_expires(home):
    home.lake.put_json("leases/build/x.json", {"machine": "far", "pid": 1, "expires": 0})
    with Lease(home.lake, "build", timeout=0):
        assert not home.lake.exists("leases/build/x.json")


def test_a_claim_is_seen_though_its_folder_is_made_during_the_listing(home, monkeypatch):
    lake, real = home.lake, home.lake._fs

    class MadeMeanwhile:
        def get_file_info(self, selector):
            lake._fs = real
            lake.put("leases/build/other.json", b"{}")
            raise FileNotFoundError(f"Cannot list directory {selector.base_dir}")

    monkeypatch.setattr(lake, "_fs", MadeMeanwhile())
    assert lake.keys("leases/build") == ["leases/build/other.json"]
