"""The subprocess in which Scrapy runs. It reads a pickled job, and writes progress and a result."""

import os
import pickle
import pkgutil
import sys
import threading

from pricelake.core.errors import PricelakeError, StorageError


def main() -> None:
    work, job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(2, 1)  # A stray print must not garble the messages.

        def tell(message: object) -> None:
            pickle.dump(message, parent)
            parent.flush()

        try:
            tell(pkgutil.resolve_name(work)(job, tell))
        except (PricelakeError, StorageError) as error:  # A full disk would lose a traceback.
            tell(error)


def _die_with_parent() -> None:
    os.read(0, 1)  # Returns when the pipe closes, however the parent ended.
    os._exit(1)


if __name__ == "__main__":
    main()
