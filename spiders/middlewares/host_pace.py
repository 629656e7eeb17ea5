"""When a host may next be sent a request, by any crawl of this home or of its cluster."""

import fcntl
import hashlib
import logging
import struct
import time
from pathlib import Path

from pricelake.spiders.middlewares import shards

logger = logging.getLogger(__name__)

_HOLD = struct.Struct("dd")
"""When a hold began, and its seconds."""
_TAKE = """
local left, wanted = math.max(redis.call('pttl', KEYS[1]), 0), tonumber(ARGV[1])
if wanted > left and (left == 0 or ARGV[2] == '1') then
    redis.call('set', KEYS[1], '', 'px', wanted)
end
return left
"""


class HostPace:
    """Crawls meet in the cluster's Redis, or else in a file of the home."""

    def __init__(self, home: Path) -> None:
        self._folder, self._redis = home / ".pace", None
        if url := shards.redis_url():
            from redis import Redis

            self._redis = Redis.from_url(url, socket_connect_timeout=2, socket_timeout=2)

    def take(self, host: str, seconds: float, *, extend: bool = False) -> float:
        """Hold a free host for so long, and return 0. Of one that is held, return what is left.

        With `extend`, a shorter hold is made that long.
        """
        name = hashlib.sha256(host.encode()).hexdigest()[:16]
        if self._redis:
            from redis import RedisError

            terms = f"pricelake:pace:{name}", str(round(seconds * 1000)), str(int(extend))
            try:
                return int(str(self._redis.eval(_TAKE, 1, *terms))) / 1000
            except RedisError:
                logger.warning("Redis did not answer, so only this home's crawls share a pace")
                self._redis = None
        try:
            return self._take_file(self._folder / name, seconds, extend)
        except OSError:  # There is no home yet, or it is read-only or full.
            return 0

    def _take_file(self, path: Path, seconds: float, extend: bool) -> float:
        if not path.exists():
            if not seconds:
                return 0
            path.parent.mkdir(exist_ok=True)
            path.touch()
        with path.open("r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            began, held = _HOLD.unpack(file.read(_HOLD.size).ljust(_HOLD.size, b"\0"))
            now = time.time()
            # A hold that begins in the future was made by a wrong clock.
            left: float = max(began + held - now, 0) if began <= now else 0
            if seconds > left and (extend or not left):
                file.seek(0)
                file.write(_HOLD.pack(now, seconds))
        return left
