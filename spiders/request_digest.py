"""What a batch stores to tell whether the next crawl's requests differ from its own."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable

from pricelake.config.home import HomeFolder
from pricelake.lake.storage import replacing

KEY_VARIABLE = "PRICELAKE_DIGEST_KEY"
_UNGUESSABLE = 16


def request_digest(home: HomeFolder, secret_values: Iterable[str], *options: object) -> str:
    """Slow to make and cut short, as it must not give a secret away to a reader of the lake.

    All values of a short secret could still be tried, so its digest also takes a key.
    """
    if not any(options):
        return ""
    is_short = any(len(value.rpartition(" ")[2]) < _UNGUESSABLE for value in secret_values)
    salt = f"pricelake requests{_key(home) if is_short else ''}".encode()
    text = json.dumps(options, sort_keys=True).encode()
    return hashlib.scrypt(text, salt=salt, n=1 << 14, r=8, p=1, dklen=4).hex()


def _key(home: HomeFolder) -> str:
    """It is never in the lake. Losing it costs one walk."""
    if key := os.environ.get(KEY_VARIABLE):
        return key
    if not (path := home.path / ".digest-key").exists():
        with replacing(path) as new:
            new.touch(mode=0o660)
            new.write_text(secrets.token_urlsafe())
    return path.read_text()
