"""How the tests' servers start and stop."""

import threading


class Serving:
    """Mixed into a socketserver class, it serves from a thread for the length of a `with` block."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
