"""The list of tracked URLs: its file, its mistakes, and the site files that come of it."""

import openpyxl
import pytest

from pricelake import pipeline
from pricelake.config.site_files import load_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import tracked_urls
from tests.shop_server import write_site

A, B = "https://a.example", "https://b.example"


@pytest.fixture
def track(home, tmp_path):
    def run(*lines, **options):
        (path := tmp_path / "urls.csv").write_text("\n".join(["sku,url", *lines]))
        return pipeline.track_file(home, path, **options)

    return run


def listed(home):
    return [(row.sku, row.page) for row in tracked_urls.in_force(home.lake)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"sku,url\nTÉ-1,{A}/1\n007,{A}/2\n", "utf-8-sig"),
        (f"SKU;URL;Note\r\nTÉ-1;{A}/1;new\r\n;;\r\n007;{A}/2\r\n", "cp1252"),
        (f"url\tsku\r\n{A}/1\tTÉ-1\r\n{A}/2\t007", "utf-16"),
        (f'Rivals\n\nsku, link\n TÉ-1 ,"{A}/1#top"\n007, a.example/2?utm_source=x\n', "utf-8"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(home, tmp_path, text, encoding):
    (path := tmp_path / "urls.csv").write_bytes(text.encode(encoding))
    assert pipeline.track_file(home, path).mistakes == []
    assert listed(home) == [("TÉ-1", f"{A}/1"), ("007", f"{A}/2")]


def test_every_sheet_with_both_columns_is_read(home, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["sku", "name", "price", "brand"])
    for title, rows in {"A": [(1001, f"{A}/1")], "B": [(2.0, f"{B}/1"), (3, "Link")]}.items():
        sheet = book.create_sheet(title)
        for row in [("sku", "url"), *rows]:
            sheet.append(row)
    book.save(path := tmp_path / "urls.xlsx")
    [mistake] = pipeline.track_file(home, path).mistakes
    assert mistake.startswith("line 3 of B: 'Link' is not a URL")
    assert listed(home) == [("1001", f"{A}/1"), ("2", f"{B}/1"), ("3", None)]


def test_each_mistake_is_reported_with_its_line_and_costs_only_itself(home, track):
    (home.sites / "broken.yaml").write_text("start_urls: [https://c.example/]\ndelya: 1\n")
    write_site(home, "https://mine.example/", "mine")
    (home.path / "settings.yaml").write_text("own_site: mine\n")
    mistakes = {
        f",{A}/2": "no SKU",
        "3,": "no URL",
        "4,n/a": "not a URL",
        "5,ftp://a.example/5": "not a URL",
        "6,https://me:hunter2@a.example/6": "password",
        f"7,{A}/7,8": "3 cells",
        f"8,{A}/8 {B}/8": "several URLs",
        f"9,{A}/{'x' * 3000}": "limit",
        "10,https://c.example/1": "must be fixed first",
        "11,https://www.mine.example/1": "your own site",
    }
    tracked = track(f"1,{A}/1", *mistakes, f"1,{A}/1")
    assert tracked.sites == {"a-example": 1}
    for line, (told, why) in enumerate(zip(tracked.mistakes, mistakes.values(), strict=True), 3):
        assert told.startswith(f"line {line}: ")
        assert why in told
    assert "hunter2" not in str([tracked, tracked_urls.in_force(home.lake)])
    assert load_site(home, "a-example").pages == [f"{A}/1"]


def test_a_list_that_cannot_be_used_changes_nothing(home, track, tmp_path):
    track(f"1,{A}/1")
    (path := tmp_path / "other.csv").write_text(f"sku,where\n1,{B}/1\n")
    with pytest.raises(PricelakeError, match="no column is headed `url`"):
        pipeline.track_file(home, path)
    with pytest.raises(PricelakeError, match="line 2: 'x' is not a URL"):
        track("2,x", complete=True)
    with pytest.raises(PricelakeError, match="delay"):
        track(f"2,{B}/1", delay=-1)
    assert listed(home) == [("1", f"{A}/1")]
    assert list(site_files(home)) == ["a-example"]


def test_a_later_list_extends_corrects_or_replaces_and_keeps_hand_edits(home, track):
    track(f"1,{A}/1", "2,https://www.a.example/2", f"1,{B}/1", delay=2, currency="eur")
    path = home.sites / "a-example.yaml"
    path.write_text(path.read_text().replace("pages:\n", f"# Mine\npages:\n  - {A}/hand\n"))
    since = tracked_urls.in_force(home.lake)[0].since

    tracked = track(f"one,{A}/1", f"2,{A}/two", f"3,{A}/3")
    assert (tracked.new_sites, tracked.kept, tracked.dropped) == ([], 1, 2)
    assert listed(home) == [("1", f"{B}/1"), ("one", f"{A}/1"), ("2", f"{A}/two"), ("3", f"{A}/3")]
    assert tracked_urls.in_force(home.lake)[1].since == since
    site = load_site(home, "a-example")
    assert site.pages == [f"{A}/{page}" for page in ("hand", "1", "two", "3")]
    assert (site.throttle.delay, site.currency) == (2, "EUR")

    track(f"3,{A}/3", complete=True)
    assert load_site(home, "a-example").pages == [f"{A}/hand", f"{A}/3"]
    assert "# Mine" in path.read_text()
    assert load_site(home, "b-example").start_urls == []
    assert track(f"1,{B}/2").sites == {"b-example": 1}
    assert load_site(home, "b-example").pages == [f"{B}/2"]


def test_each_url_goes_to_its_hosts_own_site(home, track):
    write_site(home, f"{A}/de/", "de")
    write_site(home, f"{A}/fr/", "fr")
    before = (home.sites / "fr.yaml").read_text()
    tracked = track(f"1,{A}/fr/1", "1,https://x-y.example/1", "1,https://x.y.example/1")
    assert list(tracked.sites) == ["fr", "x-y-example", "x-y-example-2"]
    assert (home.sites / "fr.yaml").read_text() == before
    assert tracked_urls.pages(home.lake, "fr") == [f"{A}/fr/1"]


def test_the_command_takes_a_candidate_or_a_file(cli):
    for words in ([], ["a.example", "--file", "urls.csv"], ["a.example", "--complete"]):
        assert "either a candidate" in cli("track", *words, code=2).err
    assert "not for --file" in cli("track", "--file", "urls.csv", "--name", "a", code=2).err
