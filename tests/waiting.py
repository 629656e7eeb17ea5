import time


def until(find, seconds=400, pause=0.5):
    """The first true value that `find` gives."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"Waited {seconds} seconds"
        time.sleep(pause)
    return found
