import subprocess
import sys

import pytest

from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError


def load(home, text):
    (home.sites / "shop.yaml").write_text(f"start_urls: [http://shop.test/]\n{text}\n")
    return load_site(home, "shop")


@pytest.mark.parametrize(
    ("step", "fix"),
    [
        ("folow: a", "Did you mean `follow: a.details`?"),
        ("{get: /, read: page}", "two steps"),
        ("{for: n, do: []}", "`in` is missing"),
        ("{submit: form, fil: {}}", "Did you mean 'fill'?"),
        ("{submit: form, fill: {q: {$query}}}", "Put it in quotes"),
        ("{post: /, json: {q: {$query}}}", "Put it in quotes"),
        ("get: /{$a", "write two"),
        ("follow: 'a['", "not valid CSS"),
        ("follow: //a[", "not XPath 3.1"),
        ("read: all", "'page' or 'products'"),
        ("offer: {name: h1, cost: b}", "Use one of: name"),
        ("offer: {price: b}", "needs a `name`"),
        ("set: {url: a}", "cannot name a variable"),
        ("{pages: a, do: [], limit: 0}", "greater than or equal to 1"),
        ("expect: (doc('a.xml'))", "are left out"),
        ("expect: (fn:unparsed-text('a.txt'))", "are left out"),
        ("expect: (environment-variable('A'))", "are left out"),
        ("expect: (function-lookup(xs:QName('fn:doc'), 1))", "are left out"),
    ],
)
def test_a_mistake_has_its_file_line_and_fix(home, step, fix):
    with pytest.raises(PricelakeError) as raised:
        load(home, f"flow:\n- if: a\n  then:\n  - get: /\n  - {step}")
    assert "shop.yaml, line 6: " in str(raised.value)
    assert fix in str(raised.value)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("flow: &a [{try: *a}]", "Make it smaller"),
        ("whole_shop: true", "is for a flow"),
        ("flow: [{get: /}]\nwhole_shop: true\nqueries: [a]", "Remove `whole_shop`"),
        ("flow: [{get: /}]\nsecrets: {password: hunter2}", "{env: NAME}"),
    ],
)
def test_keys_that_cannot_work_are_refused(home, text, fix):
    with pytest.raises(PricelakeError) as raised:
        load(home, text)
    assert fix in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_parsing_a_dag_does_not_load_the_engines():
    code = (
        "import sys, pricelake.config.sites; print({'elementpath', 'scrapy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
