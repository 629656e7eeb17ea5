"""What a site file that comes from the web pages may say, given what the file on disk says.

Whoever can write the home's files may run code and read secrets there. An editor may not.
"""

import re
import socket
import symtable
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, TypeAdapter

from pricelake.config import flow, site_files, sites, stores, yaml_file
from pricelake.config.home import HomeFolder
from pricelake.config.schedule import Schedule
from pricelake.config.secrets import Secret
from pricelake.config.selectors import FlowSelector
from pricelake.config.sites import Site
from pricelake.config.yaml_file import Mistake, Mistakes
from pricelake.core.errors import PricelakeError

Role = Literal["editor", "admin"]
Leaf = tuple[tuple[object, ...], object]

MAX_NEW_HOSTS = 20
NO_SITE = Site(name="new", start_urls=[])
REVIEWED: dict[type[BaseModel], str] = {
    # The first two lines have rules below. No other key names code, a secret, a path or a host.
    Site: """start_urls pages bulk_url hosts public_hosts
        flow login secrets functions stores
        name queries exclude max_pages guess_urls currency locale country tax_included tax_rate
        shipping throttle shards refresh fields schedule gate render whole_shop""",
    sites.Shipping: "flat free_over",
    sites.Throttle: "delay concurrency",
    sites.Refresh: "details_days walk_days budget",
    sites.Selector: "css xpath",
    sites.Gate: "min_size_ratio price_ratio",
    Schedule: "cron every timezone window start end",
    FlowSelector: "css xpath text between",
    flow.Login: "steps lapsed",
    Secret: "env connection field",
    flow.Get: "get headers",
    flow.Post: "post fill body headers",
    flow.Follow: "follow",
    flow.Submit: "submit fill click",
    flow.For: "variable items do limit",
    flow.Pages: "pages do limit",
    flow.While: "test do limit",
    flow.If: "test then otherwise",
    flow.Try: "steps otherwise",
    flow.Expect: "expect",
    flow.Set: "values",
    flow.Drop: "drop",
    flow.Edit: "edit attributes",
    flow.Read: "read",
    flow.MakeOffer: "offer",
}
"""A key that is not here cannot be set, changed or removed, and is taken to hold a secret."""
_STEPS = ("login", "flow", "functions")
_ON_DISK = "Change it in the file on the server."


def checked(home: HomeFolder, path: Path, text: str, role: Role) -> str:
    """The text that may take the file's place: this one, with any `public_hosts` that it lacks."""
    old, shown = _on_disk(path), Path(path.name)
    new = _allowed(home, path, old, text)
    if not (lacking := _all_unlisted(path, old, new, role)):
        return text
    changes = {("public_hosts",): [*new[path.stem].public_hosts, *lacking]}
    text = yaml_file.edited(shown, text.encode(), changes)
    # Through a YAML alias, that edit may have changed other keys too.
    if _all_unlisted(path, old, _allowed(home, path, old, text), role):
        raise PricelakeError(f"{shown}: list {', '.join(lacking)} under `public_hosts`.")
    return text


def _allowed(home: HomeFolder, path: Path, old: dict[str, Site], text: str) -> dict[str, Site]:
    """A store that is added or removed is compared with the keys that all stores share.

    Those are checked also where each store has its own, as a later store would take them.
    """
    shown, raw = Path(path.name), text.encode()
    for name in site_files.sites_in(shown, raw):
        site_files.check_name_is_free(path, name)
    new = _sound_sites(shown, content := yaml_file.parse(shown, raw, Site))
    listed, refused = stores.listed(shown, content), dict[Mistake, None]()
    for name in new | old:
        for key, why in _refusals(
            home, old.get(name, old[path.stem]), new.get(name, new[path.stem])
        ):
            is_own = name in listed and key in stores.own_keys(content, listed[name])
            steps = ["stores", listed[name], key] if is_own else [key]
            place = ".".join(map(str, steps))
            refused[Mistake(f"{place}: {why}", yaml_file.line_of(content, steps))] = None
    if refused:
        raise Mistakes("\n".join(f"{shown}: {mistake.text}" for mistake in refused), [*refused])
    return new


def _all_unlisted(path: Path, old: dict[str, Site], new: dict[str, Site], role: Role) -> list[str]:
    had, has = ({host for site in one.values() for host in site.named_hosts} for one in (old, new))
    if role != "admin":
        _check_few(has - had)
    each = (unlisted_hosts(old.get(name, old[path.stem]), new[name], role) for name in new)
    return sorted({host for hosts in each for host in hosts})


def _check_few(added: Collection[str]) -> None:
    if len(added) > MAX_NEW_HOSTS:
        raise PricelakeError(f"A site may be given up to {MAX_NEW_HOSTS} new hosts at a time.")


def unlisted_hosts(old: Site, new: Site, role: Role) -> list[str]:
    """Refuse an editor's private addresses, and give the hosts that `public_hosts` lacks.

    A name can be pointed at a private address after it was saved, so crawls check it too.
    """
    if role == "admin":
        return []
    _check_few(added := sorted(new.named_hosts - old.named_hosts))
    for host in filter(_is_private, added):
        raise PricelakeError(
            f"{host} is a private address, which only an administrator can add. Ask one."
        )
    kept = new.named_hosts & old.named_public_hosts
    return sorted({*kept, *added} - new.named_public_hosts)


def _is_private(host: str) -> bool:
    try:
        found = socket.getaddrinfo(urlsplit(f"//{host}").hostname, None)
    except (OSError, ValueError):
        return False  # It has no address now, and a crawl checks the one that it has then.
    return not all(ip_address(entry[4][0]).is_global for entry in found)


def _refusals(home: HomeFolder, old: Site, new: Site) -> Iterator[tuple[str, str]]:
    for key in Site.model_fields:
        if _unreviewed(old, key) != _unreviewed(new, key):
            yield key, f"it has a setting that the web pages cannot change. {_ON_DISK}"
    for key in ("secrets", "functions"):
        for name, value in getattr(new, key).items():
            if getattr(old, key).get(name) != value:
                yield key, f"the web pages cannot add or change `{name}`. {_ON_DISK}"

    # A step can spell a secret so that no mask knows it, or give a function a path to read.
    has_secret = new.secrets or any(_unreviewed(new, key) for key in Site.model_fields)
    changed = [key for key in _STEPS if _leaves(getattr(old, key)) != _leaves(getattr(new, key))]
    if changed and (called := sorted(_variables(new) & _python_names(home))):
        yield changed[0], f"these steps may call the Python function `{called[0]}`. {_ON_DISK}"
    elif changed and has_secret:
        yield changed[0], f"these steps can read the site's secrets. {_ON_DISK}"
    if has_secret:
        for origin in sorted(_origins(new) - _origins(old)):
            yield "secrets", f"they could be sent to {origin}, which is new. {_ON_DISK}"


def _origins(site: Site) -> set[str]:
    """What may be asked without TLS may also be asked with it, but not the reverse."""
    return {f"https://{host}" for host in site.named_hosts} | {
        f"http://{host}" for host in site.plain_hosts
    }


def _leaves(value: object, path: tuple[object, ...] = ()) -> list[Leaf]:
    """Each plain value with the way to it, in which a model's key is (the model, its name)."""
    inner: list[tuple[object, object]] = []
    if isinstance(value, BaseModel):
        skipped = "line" if isinstance(value, flow.Step) else None
        inner = [((type(value), key), one) for key, one in value if key != skipped]
    elif isinstance(value, dict):
        inner = list(value.items())
    elif isinstance(value, list | tuple):
        inner = list(enumerate(value))
    return [leaf for step, one in inner for leaf in _leaves(one, (*path, step))] or [(path, value)]


def _unreviewed(site: Site, key: str) -> list[Leaf]:
    """The values under a key that `REVIEWED` does not cover."""
    if (value := getattr(site, key)) == getattr(NO_SITE, key):
        return []
    return [
        (path, leaf)
        for path, leaf in _leaves(value, ((Site, key),))
        if any(isinstance(s, tuple) and s[1] not in REVIEWED.get(s[0], "").split() for s in path)
    ]


def _variables(site: Site) -> set[str]:
    """Every word of each text with a `$` in it, since XPath has many ways to spell a variable."""
    texts = (str(text) for _, text in _leaves([site.login, site.flow, site.functions]))
    return {word for text in texts if "$" in text for word in re.findall(r"\w+", text)}


def _python_names(home: HomeFolder) -> set[str]:
    """What HOME/functions/*.py define. The files are not run."""
    names = set()
    for path in (home.path / "functions").glob("[!._]*.py"):
        try:
            table = symtable.symtable(path.read_text("utf-8-sig", "replace"), path.name, "exec")
        except (SyntaxError, ValueError) as error:
            raise PricelakeError(f"functions/{path.name} must be fixed first: {error}") from error
        names |= {one.get_name() for one in table.get_symbols() if one.is_assigned()}
        names |= {one.get_name() for one in table.get_symbols() if one.is_declared_global()}
    return names


def _on_disk(path: Path) -> dict[str, Site]:
    try:
        return _sound_sites(path, yaml_file.parse(path, yaml_file.read(path), Site))
    except PricelakeError:
        return {path.stem: NO_SITE}


def _sound_sites(path: Path, content: stores.Keys) -> dict[str, Site]:
    """The keys that the whole file shares, under its own name, and then each store."""
    found = {path.stem: _sound(stores.shared_keys(content))}
    with suppress(PricelakeError):
        for name, store in stores.listed(path, content).items():
            found[name] = _sound(stores.keys_of(content, store))
    return found


def _sound(content: stores.Keys) -> Site:
    """Of a site with mistakes, the keys that have none, so that the others can be fixed."""
    sound: dict[str, Any] = {}
    for key in Site.model_fields:
        if content.get(key) is not None:
            with suppress(ValueError, OverflowError, RecursionError):
                sound[key] = _reader_of(key).validate_python(content[key])
    if content.get("public_hosts") and "public_hosts" not in sound:
        return NO_SITE  # Or the hosts that it lists would count as an administrator's.
    return NO_SITE.model_copy(update=sound)


@cache
def _reader_of(key: str) -> TypeAdapter[Any]:
    field = Site.model_fields[key]
    kind: Any = Annotated[(field.annotation, *field.metadata, None)]
    return TypeAdapter(kind)
