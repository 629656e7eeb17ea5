"""The proxy that a site file or the settings name, once any secret has been read."""

from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

from pricelake.config.requests import DIRECT, proxy_url, resolved
from pricelake.config.secrets import Secret


@dataclass(frozen=True)
class ProxyServer:
    name: str
    """As errors put it. It tells no secret."""
    url: str = field(repr=False)
    """Without the user name and password."""
    credentials: str = field(repr=False)
    """Those two as HTTP's Basic scheme sends them, if there are any."""

    @classmethod
    def of(cls, stated: str | Secret | None, owner: str) -> "ProxyServer | None":
        if not stated or (url := resolved(stated, proxy_url, f"The `proxy` of {owner}")) == DIRECT:
            return None
        login, _, address = url.removeprefix("http://").rpartition("@")
        name = f"the proxy of {owner}" if isinstance(stated, Secret) else f"the proxy {address}"
        pair = unquote_to_bytes(login if ":" in login else f"{login}:")
        return cls(name, f"http://{address}", b64encode(pair).decode() if login else "")

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": f"Basic {self.credentials}"} if self.credentials else {}
