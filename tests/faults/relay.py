"""A TCP relay on loopback that can fail as the way to an S3 store does."""

import select
import socket
import struct
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from tests.serving import Serving

STATUSES = {"busy": b"503 Service Unavailable", "lost": b"404 Not Found", "deny": b"403 Forbidden"}


class Relay(Serving, ThreadingTCPServer):
    """`fault` is None, "reset", "hang" or one of STATUSES. `watch` sees each piece that is sent."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.port = ("127.0.0.1", port), self.server_address[1]
        self.fault, self.watch = None, lambda sent: None


class _Handler(BaseRequestHandler):
    def handle(self):
        client, relay = self.request, self.server
        with suppress(OSError), socket.create_connection(relay.target) as store:
            while True:
                source = select.select([client, store], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is client:
                    relay.watch(data)
                if fault := relay.fault:
                    self._fail(fault)
                    return
                (store if source is client else client).sendall(data)

    def _fail(self, fault):
        client = self.request
        if fault == "reset":
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.close()
            return
        if status := STATUSES.get(fault):
            client.sendall(
                b"HTTP/1.1 %b\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status
            )
        while client.recv(1 << 16):
            pass
