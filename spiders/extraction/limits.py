"""What keeps one reply from holding up a crawl, or filling its memory."""

import re
import signal
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

MAX_SECONDS = 20.0
MAX_TAGS = 500_000
MAX_OPEN_TAGS = 30_000
MAX_ATTRIBUTES = 5000
MAX_COPIES = 1_000_000

_TAG = re.compile(r"<(\\?/)?([a-zA-Z][^\s/<>]*)")
_NEVER_NESTED = re.compile(
    "br|hr|img|input|link|meta|source|wbr|area|col|p|li|d[dt]|t[dhr]|option", re.IGNORECASE
)
_FORMATTING = re.compile(
    r"<(?=[/bcefinstuBCEFINSTU])(/?)((?i:[bisu]|big|code|em|font|nobr|small|strike|strong|tt))"
    r"(?=[\s/>])([^<>]*)"
)
_CROWDED = re.compile(
    rf"""<[a-zA-Z][^\s>]*+(?:[\s/]*+[^\s/=>]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+)"""
    rf"{{{MAX_ATTRIBUTES + 1}}}"
)
_MANY_TAGS = 50_000
_STRIDE = 20_000


@contextmanager
def time_limit(*, applies: bool = True) -> Iterator[None]:
    """Raise TimeoutError in the block after MAX_SECONDS of CPU. Only the main thread can."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (applies and is_main) or signal.getitimer(signal.ITIMER_VIRTUAL)[0]:
        yield
        return

    def give_up(*_: object) -> None:
        raise TimeoutError(f"it took more than {MAX_SECONDS:g} s of CPU")

    before = signal.signal(signal.SIGVTALRM, give_up)
    # It repeats, as the block may catch the error and go on.
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def too_tangled(html: str) -> str | None:
    """Why a page must not be parsed. These cost as their square, and no timer stops the parser."""
    # To search every page whole would slow reading by a tenth, so a sixteenth is searched first.
    sample = "".join([html[at : at + 64] for at in range(0, len(html), 1024)])
    if (tags := 16 * sample.count("<")) > MAX_OPEN_TAGS // 2:
        tags = html.count("<")
    if tags > MAX_TAGS:
        return f"it has more than {MAX_TAGS:,} tags"
    is_large = tags > _MANY_TAGS or (tags > MAX_OPEN_TAGS and 4 * html.count("</") < tags)
    if is_large and _is_too_deep(html):
        return "it leaves too many tags open"
    is_suspect = is_large or 32 * _most_formats_open(sample) * tags > MAX_COPIES
    if is_suspect and _most_formats_open(html) * tags > MAX_COPIES:
        return "it leaves too many formatting tags open"
    # A tag with that many attributes is long, so looking in here and there finds it.
    starts = (html.rfind("<", at, at + _STRIDE) for at in range(0, len(html), _STRIDE))
    long = (at for at in starts if at >= 0 and html.find(">", at, at + 2 * MAX_ATTRIBUTES) < 0)
    if any(_CROWDED.match(html, at) for at in long):
        return f"a tag has more than {MAX_ATTRIBUTES:,} attributes"
    return None


def _is_too_deep(html: str) -> bool:
    """At each tag, the parser may look through all that are open."""
    unclosed: Counter[str] = Counter()
    depth = work = 0
    for tag in _TAG.finditer(html):
        if not _NEVER_NESTED.fullmatch(name := tag[2].lower()):
            step = -bool(unclosed[name]) if tag[1] else 1
            unclosed[name] += step
            depth += step
        if (work := work + depth) > MAX_OPEN_TAGS**2 // 2:
            return True
    return False


def _most_formats_open(html: str) -> int:
    """The parser copies each different one, such as <b id=1>, into every later paragraph."""
    unclosed: dict[str, dict[str, None]] = defaultdict(dict)
    most: dict[str, int] = {}
    for is_end, name, attributes in _FORMATTING.findall(html):
        kinds = unclosed[name := name.lower()]
        if not is_end:
            kinds[attributes] = None
            most[name] = max(most.get(name, 0), len(kinds))
        elif kinds:
            kinds.popitem()
    return sum(count - 1 for count in most.values())
