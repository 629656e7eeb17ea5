"""What a site file that comes from the web pages may say, given what the file on disk says.

Whoever can write the home's files may run code and read secrets there. An editor may not.
"""

import re
import socket
import symtable
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, TypeAdapter

from pricelake.config import flow, sites, yaml_file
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
        flow login secrets functions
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
    new = _allowed(home, shown, old, text)
    if not (lacking := unlisted_hosts(old, new, role)):
        return text
    changes = {"public_hosts": [*new.public_hosts, *lacking]}
    text = yaml_file.edited(shown, text.encode(), Site, changes, name=path.stem)
    # Through a YAML alias, that edit may have changed other keys too.
    if unlisted_hosts(old, _allowed(home, shown, old, text), role):
        raise PricelakeError(f"{shown}: list {', '.join(lacking)} under `public_hosts`.")
    return text


def _allowed(home: HomeFolder, shown: Path, old: Site, text: str) -> Site:
    (content := yaml_file.parse(shown, text.encode(), Site)).update(name=shown.stem)
    new = yaml_file.check(str(shown), Site, content)
    if refused := [
        Mistake(f"{key}: {why}", yaml_file.line_of(content, [key]))
        for key, why in _refusals(home, old, new)
    ]:
        raise Mistakes("\n".join(f"{shown}: {mistake.text}" for mistake in refused), refused)
    return new


def unlisted_hosts(old: Site, new: Site, role: Role) -> list[str]:
    """Refuse an editor's private addresses, and give the hosts that `public_hosts` lacks.

    A name can be pointed at a private address after it was saved, so crawls check it too.
    """
    if role == "admin":
        return []
    added = sorted(new.named_hosts - old.named_hosts)
    if len(added) > MAX_NEW_HOSTS:
        raise PricelakeError(f"A site may be given up to {MAX_NEW_HOSTS} new hosts at a time.")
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


def _on_disk(path: Path) -> Site:
    """Of a file with mistakes, the keys that have none, so that the others can be fixed."""
    try:
        content = yaml_file.parse(path, yaml_file.read(path), Site)
    except PricelakeError:
        return NO_SITE
    sound: dict[str, Any] = {}
    for key, field in Site.model_fields.items():
        if content.get(key) is not None:
            kind: Any = Annotated[(field.annotation, *field.metadata, None)]
            with suppress(ValueError, OverflowError, RecursionError):
                sound[key] = TypeAdapter(kind).validate_python(content[key])
    if content.get("public_hosts") and "public_hosts" not in sound:
        return NO_SITE  # Or the hosts that it lists would count as an administrator's.
    return NO_SITE.model_copy(update=sound)
