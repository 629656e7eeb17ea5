"""The shorter ways through Jinja give the pages that Jinja gives."""

import random
from datetime import date
from decimal import Decimal

import pytest
from jinja2 import Environment, UndefinedError
from markupsafe import Markup

from pricelake.web.rendering import TEMPLATES

PLAIN = Environment(autoescape=True, finalize=lambda value: "" if value is None else value)
PAGE = """
{% macro cell(value, end="<") %}{{ value }}
{{ caller() if caller is defined }}{{ end }}{% endmacro %}
{% block main %}{% for value in values %}{% set text = value ~ "" %}
{{ value }} {{ "<i>" }} {{ cell(value) }} {{ cell(end=value, value=[value]) }} {{ text.upper() }}
{% call cell(1) %}{{ value }}{% endcall %}{% set kept %}<b>{{ value }}{% endset %}{{ kept }}
{% endfor %}{% endblock %}"""


class Text(str):
    pass


def texts(dice):
    pieces = [*"<>&\"' aé\n\0", "&amp;", "<script>", "{{ 1 }}", "long " * 6]
    return ["".join(dice.choices(pieces, k=dice.randrange(4))) for _ in range(300)]


def test_every_value_is_written_as_jinja_writes_it():
    some = texts(random.Random(1))
    others = [None, 0, -3, 1e-7, 2.50, True, Decimal("1.50"), date(2026, 1, 2), {"<": b"'"}]
    values = [*some, *map(Markup, some), *map(Text, some), *others]
    quick, plain = (each.from_string(PAGE).render(values=values) for each in (TEMPLATES, PLAIN))
    assert quick == plain


def test_a_mistyped_name_is_still_an_error():
    with pytest.raises(UndefinedError):
        TEMPLATES.from_string("{{ mistyped }}").render()


def test_dotted_parts_are_cut_and_escaped():
    dice = random.Random(2)
    quick = TEMPLATES.from_string("{{ parts | dotted(20) }}")
    plain = PLAIN.from_string('{{ parts | select | map("truncate", 20) | join(" · ") }}')
    some = [None, *texts(dice)]
    for parts in (dice.sample(some, 3) for _ in some):
        assert quick.render(parts=parts) == plain.render(parts=parts)
