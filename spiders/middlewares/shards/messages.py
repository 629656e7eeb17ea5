"""What a crawl and its shards say to each other through Redis."""

from typing import Literal, Self

from pydantic import BaseModel
from redis.asyncio import Redis

from pricelake.spiders.extraction import Extraction

END = b"end"


def connect(url: str) -> Redis:
    client: Redis = Redis.from_url(url, socket_connect_timeout=10, socket_timeout=30)
    return client


class Order(BaseModel):
    url: str
    headers: dict[str, str]
    answer_to: str
    """The key of a list."""


class Answer(BaseModel, arbitrary_types_allowed=True):
    status: int = 0
    headers: dict[str, str] = {}
    flags: list[str] = []
    found: Extraction | None = None
    """Less its parsed page, which `is_html` stands for."""
    is_html: bool = False
    fault: tuple[Literal["forbidden", "transient", "permanent"], str] | None = None

    def pack(self, body: bytes = b"") -> bytes:
        return b"\n".join((self.model_dump_json().encode(), body))

    @classmethod
    def unpack(cls, message: bytes) -> tuple[Self, bytes]:
        head, _, body = message.partition(b"\n")
        return cls.model_validate_json(head), body
