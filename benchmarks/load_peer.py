"""The peer of benchmarks.load: one bare FastAPI route over SQLite FTS5, on the same server.

python -m benchmarks.load_peer FILE
"""

import socket
import sqlite3
import sys
import threading

import uvicorn
from fastapi import FastAPI

from pricelake.core.search_terms import STOP_WORDS
from pricelake.core.text import words

app = FastAPI()
_thread = threading.local()


@app.get("/api/search")
def search(q: str) -> list[dict[str, str]]:
    if not hasattr(_thread, "db"):
        _thread.db = sqlite3.connect(sys.argv[1])
    any_word = " OR ".join(f'"{word}"' for word in words(q) if word not in STOP_WORDS)
    best = _thread.db.execute(
        "SELECT sku, name FROM t(?) ORDER BY rank LIMIT 20", [any_word or '""']
    )
    return [{"sku": sku, "name": name} for sku, name in best]


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)
        uvicorn.Server(config).run([listener])
