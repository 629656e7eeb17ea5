"""Shorter ways through Jinja, to write a value and to call a macro. The pages are the same."""

from typing import Any

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from markupsafe import Markup, escape


def as_html(value: object) -> str:
    """None is nothing. Most values need no escaping, and to make Markup of them takes time."""
    if type(value) is str:
        if not ("<" in value or ">" in value or "&" in value or '"' in value or "'" in value):
            return value
    elif type(value) is Markup:
        return value
    elif type(value) is float or type(value) is int:
        return repr(value)
    return "" if value is None else escape(value)


class EscapingOnce(CodeGenerator):
    """For an environment whose `finalize` is `as_html`, after which nothing is left to escape."""

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: object) -> None:
        self.write("environment.finalize(")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: object) -> None:
        self.write(")")


class MacrosFirst(Context):
    """Jinja would ask each macro, at each call, which arguments of its own to pass it."""

    def call(self, called: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(called) is not Macro:
            return super().call(called, *args, **kwargs)
        kwargs.pop("_block_vars", None)
        kwargs.pop("_loop_vars", None)
        return called(self.eval_ctx, *args, **kwargs)
