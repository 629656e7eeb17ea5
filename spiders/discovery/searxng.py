"""What discovery asks of a SearXNG server, and how it reads the answer."""

from urllib.parse import urlencode

from pydantic import BaseModel

from pricelake.core import urls
from pricelake.spiders.discovery.options import DiscoveryOptions, looks_private
from pricelake.spiders.discovery.pages import MAX_LABEL, Link

MAX_QUERIES = 5
MAX_RESULTS = 100


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    results: list[_Result]


def searches(server: str, options: DiscoveryOptions) -> list[str]:
    """For the topic, then for pages that name a seed. They take a tenth of the budget at most."""
    seeds = dict.fromkeys(urls.site_of(url) for url in options.seeds if not looks_private(url))
    queries = [options.topic, *(f'"{seed}" -site:{seed}' for seed in seeds)]
    return [
        f"{server.rstrip('/')}/search?{urlencode({'q': query, 'format': 'json'})}"
        for query in queries[: min(MAX_QUERIES, options.budget // 10)]
    ]


def results(body: bytes) -> list[Link]:
    """Raises ValueError if it is not SearXNG's JSON."""
    return [
        Link(url, (result.title or "")[:MAX_LABEL], (result.content or "")[:MAX_LABEL])
        for result in _Answer.model_validate_json(body).results[:MAX_RESULTS]
        if (url := urls.normalise(result.url or ""))
    ]
