"""Reusable functions, from HOME/functions/*.py and the site file. Each is a variable: $name(…)."""

import inspect
import runpy
from collections.abc import Callable
from typing import Any

from elementpath import ElementPathError, XPathContext

from pricelake.config.sites import Site
from pricelake.core.xpath import Parser
from pricelake.lake.home import Home
from pricelake.spiders.flows.faults import Broken
from pricelake.spiders.flows.selection import Scope, is_element, plain, text_of


def functions(home: Home, site: Site) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for path in sorted((home.path / "functions").glob("[!._]*.py")):
        try:
            for name, value in runpy.run_path(str(path), run_name=path.name).items():
                if inspect.isfunction(value) and value.__module__ == path.name and name[0] != "_":
                    found[name] = [_for_xpath(value)]
        except Exception as error:
            raise Broken(f"{path} cannot be loaded: {error!r}. Fix or remove it") from error
    for name, expression in site.functions.items():
        try:
            found[name] = Scope(None, None, found).xpath(expression)
        except ElementPathError as error:
            raise Broken(f"the function `{name}` cannot be made: {error}") from error
    return found


def _for_xpath(function: Callable[..., Any]) -> Any:
    def call(*arguments: Any) -> Any:
        try:
            result = function(*map(_for_python, arguments))
        except Exception as error:
            raise Broken(f"the function {function.__name__} raised {error!r}") from error
        return [] if result is None else result

    call.__signature__ = signature = inspect.signature(function)  # type: ignore[attr-defined]
    parser, arity = Parser(), len(signature.parameters)
    parser.external_function(call, name="own", sequence_types=("item()*",) * (arity + 1))
    return parser.parse(f"own#{arity}").evaluate(XPathContext(item=""))


def _for_python(argument: Any) -> Any:
    values = [text_of(one) if is_element(one) else one for one in plain(argument)]
    return values if len(values) > 1 else next(iter(values), None)
