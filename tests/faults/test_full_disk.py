"""A full disk under the lake, the home's copy or the temporary folder."""

import re

from pricelake.lake import catalogue
from pricelake.spiders.crawl import crawl
from tests.batches import copy
from tests.faults.story import leftovers, sizes, sizes_of, tables
from tests.faults.victim import Victim
from tests.shop_server import ShopServer, links, product, rows, write_site

PAGE = 4096


def refused(home, *words, full):
    code, said = Victim(home, *words, full=full).end()
    assert code == 1, said
    assert re.fullmatch(r"Error: There is no space left .*again\.", said.splitlines()[-1]), said


def test_each_step_names_the_full_disk_and_goes_on_once_there_is_room(home, story):
    copy(story.built, home.path)
    lake, temporary = home.path / "lake", home.path.parent / "tmp"
    refused(home, *story.importing, full=(lake, 0))
    refused(home, *story.importing, full=(lake, 5 * PAGE))  # Room to land, but not to validate.
    Victim(home, *story.importing, "--no-build").end()
    for full in ((lake, 0), (lake, 8 * PAGE), (temporary, PAGE), (temporary, 250 * PAGE)):
        refused(home, "build", full=full)
        assert home.lake.folders("builds") == ["builds/00000001"]
    refused(home, "build", full=(home.marts, 3 * PAGE))
    refused(home, "export", "offers", "--format", "json", "-o", lake / "x", full=(lake, 0))
    assert (tables(home), sizes(home)) == (story.before, sizes_of(story.before))
    assert leftovers(home) == []

    assert Victim(home, *story.importing).end()[0] == 0
    assert (tables(home), sizes(home)) == (story.after, sizes_of(story.after))


def test_a_crawl_with_no_room_to_record_its_failure_still_names_it(home):
    pages = {f"/p/{n}": product(f"Kettle {n}") for n in range(3)}
    with ShopServer({"/": links(*pages), **pages}) as shop:
        write_site(home, shop.url)
        assert catalogue.read(home.lake) == []
        refused(home, "run", full=(home.path / "lake", PAGE))
        assert catalogue.read(home.lake) == []
        assert len(rows(home, crawl(home, "shop"), "observations")) == 3
    assert home.lake.keys("unfinished") == []
