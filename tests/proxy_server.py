"""A forward proxy on loopback. It knows only the names that a test gives it."""

import select
import socket
import ssl
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.serving import Serving


def tls_for(host, path):
    """A server's context. A client that is given `path` trusts it."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string(f"CN={host}"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


class ProxyServer(Serving, ThreadingHTTPServer):
    """`hosts` maps a host name to a ShopServer. It refuses a target that ends with `denied`."""

    def __init__(self, hosts, login=None, denied=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.hosts, self.login, self.denied = hosts, login, denied
        self.targets = []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{login}@{self.address}" if login else f"http://{self.address}"

    def handle_error(self, request, client_address):
        """A crawler may hang up."""


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        if shop := self._connect(f"//{self.path}"):
            self.send_response(200)
            self.end_headers()
            self._relay(shop)

    def do_GET(self):
        if shop := self._connect(self.path):
            del self.headers["Proxy-Authorization"]
            lines = [f"GET /{self.path.split('/', 3)[3]} HTTP/1.0"]
            lines += [f"{name}: {value}" for name, value in self.headers.items()]
            shop.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
            self._relay(shop)

    def _connect(self, target):
        proxy = self.server
        proxy.targets.append(self.path)
        wanted = proxy.login and f"Basic {b64encode(proxy.login.encode()).decode()}"
        if self.headers["Proxy-Authorization"] != wanted:
            return self._refuse(407)
        if self.path.endswith(proxy.denied):
            return self._refuse(403)
        if not (shop := proxy.hosts.get(urlsplit(target).hostname)):
            return self._refuse(502)
        return socket.create_connection(shop.server_address)

    def _refuse(self, status):
        self.send_response(status)
        self.send_header("Proxy-Status", "test; error=http_request_denied")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def _relay(self, shop):
        with shop:
            other = {shop: self.connection, self.connection: shop}
            while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    def log_message(self, *_):
        pass
