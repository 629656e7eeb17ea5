import re
from pathlib import Path

import click
import pytest

from pricelake.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
SOURCES = "benchmarks dags examples expectations plugins pricelake spiders transforms"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """Each relative link's file and anchor."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in SOURCES.split() for file in (ROOT / folder).rglob("*")]
    named = {
        path.decode()
        for file in [*files, ROOT / "docker-compose.yml", ROOT / "Makefile"]
        if file.is_file() and file.suffix != ".pyc"
        for path in re.findall(rb"\bdocs/[\w/-]+\.md", file.read_bytes())
    }
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_every_command_and_option_is_documented():
    def words(command):
        for option in command.params:
            if isinstance(option, click.Option):
                yield min(option.opts, key=len)
        for name, subcommand in getattr(command, "commands", {}).items():
            yield name
            yield from words(subcommand)

    documented = set(re.findall(r"[\w-]+", " ".join(page.read_text() for page in PAGES)))
    assert set(words(cli)) - documented == set()
