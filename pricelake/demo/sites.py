"""The demo's site files, kept apart from a user's own."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pricelake.config.site_files import site_files
from pricelake.demo.catalogue import SHOPS, Shop
from pricelake.demo.own_shop import OWN_MARK, OWN_SITE, own_files
from pricelake.demo.shops import TEMPLATES, serve
from pricelake.lake import catalogue
from pricelake.lake.home import Home

_MARK = "# A made-up shop. It is open while `pricelake demo` or `pricelake up` runs on this home."
_ORIGIN = re.compile(r"http://127\.0\.0\.1:(\d{1,5})")


def demo_home(home: Home) -> Home:
    """The home itself, unless it holds a user's files or data: then a folder inside it."""
    ours = {shop.site for shop in SHOPS if _is_ours(_site_file(home, shop))} | {OWN_SITE}
    settings = home.path / "settings.yaml"
    is_used = (
        site_files(home).keys() - ours
        or (settings.exists() and settings.read_bytes().strip() != f"own_site: {OWN_SITE}".encode())
        or any(file.exists() and not _is_ours(file, OWN_MARK) for file in own_files(home).values())
        or {batch.manifest.site for batch in catalogue.read(home.lake)} - ours
    )
    return demo_home(Home(home.path / "demo")) if is_used else home


@contextmanager
def opened_shops(home: Home) -> Iterator[dict[Shop, str]]:
    """Open every shop, with its site file pointing at it. Yields their origins."""
    with ExitStack() as stack:
        yield {shop: stack.enter_context(_opened(home, shop, afresh=True)) for shop in SHOPS}


@contextmanager
def reopened_shops(home: Home) -> Iterator[None]:
    """Open the shops that an earlier demo left site files for, so that their DAGs still work."""
    with ExitStack() as stack:
        for shop in SHOPS:
            if _is_ours(_site_file(home, shop)):
                stack.enter_context(_opened(home, shop, afresh=False))
        yield


@contextmanager
def _opened(home: Home, shop: Shop, *, afresh: bool) -> Iterator[str]:
    """A shop keeps its port if it can, so that the URLs in the warehouse stay good."""
    path = _site_file(home, shop)
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    before = _ORIGIN.search(text)
    with serve(shop, int(before[1]) % 65536 if before else 0) as origin:
        if afresh:
            text = TEMPLATES.get_template("site.yaml").render(mark=_MARK, url=origin, shop=shop)
        path.write_text(_ORIGIN.sub(origin, text), encoding="utf-8")
        yield origin


def _site_file(home: Home, shop: Shop) -> Path:
    return home.sites / f"{shop.site}.yaml"


def _is_ours(path: Path, mark: str = _MARK) -> bool:
    return path.is_file() and path.read_bytes().startswith(mark.encode())
