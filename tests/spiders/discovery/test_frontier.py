"""Discovery's choices, with no network."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from selectolax.lexbor import LexborHTMLParser

from pricelake.spiders.discovery import ranking, searxng
from pricelake.spiders.discovery.frontier import DiscoveryFrontier
from pricelake.spiders.discovery.link_ranks import TO_FORMS, LinkRanker, LinkTree, Step
from pricelake.spiders.discovery.options import DiscoveryOptions
from pricelake.spiders.discovery.pages import Link, PageText, is_shunned
from pricelake.spiders.discovery.spider import DiscoverySpider
from pricelake.spiders.discovery.topic import RELEVANT, Topic, terms
from pricelake.spiders.forms import SearchForm

FORM = SearchForm("https://seed.example/find", "GET", "q")


def page(host, text, *targets):
    return PageText(f"https://{host}/", "", text, [Link(f"https://{to}/") for to in targets])


def survey(*earlier, tracked=()):
    return DiscoveryFrontier(
        DiscoveryOptions(seeds=["seed.example"], topic="teas"), earlier, set(tracked)
    )


def read(found, *pages):
    for one in pages:
        site = found.sites[one.site]
        found.read(site, found.next_step(site), one, [])


def test_the_words_that_widen_a_topic_are_given_whole():
    shops = [
        page(f"tea{n}.example", "Teas, infusers, Infusers, an infuser, crème") for n in range(3)
    ]
    others = [page(f"tyres{n}.example", "tyres") for n in range(3)]
    assert survey(*shops, *others).associated_words() == ["crème", "infusers"]


@pytest.mark.parametrize(
    ("source", "target", "followed"),
    [
        ("http://127.0.0.1:8000/", "http://127.0.0.1:9000/", True),
        ("http://127.0.0.1:8000/", "http://127.0.0.2:8000/", False),
        ("http://127.0.0.1:8000/", "http://localhost:8000/", False),
        ("http://127.0.0.1:8000/", "http://127.0.1.7/", True),
        ("http://127.0.1.7/", "https://other.example/", True),
        ("http://127.0.0.2/", "http://127.0.0.1:9000/", False),
        ("https://shop.example/", "http://127.0.0.1:8000/", False),
        ("https://shop.example/", "http://127.0.1.7/", False),
        ("https://shop.example/", "http://[::1]/", False),
        (None, "http://127.0.0.1:9000/", False),
        (None, "http://127.0.1.7/", True),
    ],
)
def test_only_the_users_own_hosts_lead_to_private_ones(source, target, followed):
    options = DiscoveryOptions(
        seeds=["127.0.0.1:8000", "shop.example"], topic="tea", allow=["127.0.1.0/24"]
    )
    assert options.may_follow(source, target) == followed


def test_discovery_keeps_each_of_the_crawlers_middlewares(home):
    usual = Settings()
    usual.setmodule("pricelake.spiders.settings")
    crawler = Crawler(DiscoverySpider, usual)
    DiscoverySpider.from_crawler(crawler, home.path, seeds="shop.example", topic="tea")
    assert dict(crawler.settings["DOWNLOADER_MIDDLEWARES"]) == dict(usual["DOWNLOADER_MIDDLEWARES"])


def test_a_seed_with_a_name_covers_no_other_port_and_no_site_picks_its_pages():
    cited = PageText("https://far.example/", "", "tea", [Link("https://seed.example/reboot")])
    found = survey(cited)
    assert not found.options.names("https://seed.example:8443/")
    seed = found.sites["seed.example"]
    assert found.next_step(seed).link.url == "https://seed.example/"
    assert not seed.tree


def test_the_topic_is_stemmed_and_widened_by_what_several_sites_say_beside_it():
    topic = Topic("teas")
    for n in range(3):
        topic.add(f"tea{n}", terms(f"tea oolong delivery house{'abc'[n]}"))
        topic.add(f"tyres{n}", terms("tyres delivery"))
    assert topic.similarity(terms("Tea")) > RELEVANT
    assert topic.similarity(terms("oolong")) == 0
    topic.widen()
    assert list(topic.associates) == ["oolong"]
    assert topic.similarity(terms("tea")) > topic.similarity(terms("oolong")) > RELEVANT


def test_reverse_search_prefers_what_is_linked_beside_a_good_site():
    found = survey(
        page("list.example", "bookmarks", "seed.example", "fellow.example", "mine.example"),
        page("blog.example", "bookmarks", "stranger.example"),
        tracked=["mine.example"],
    )
    worth = {host: site.worth for host, site in found.sites.items()}
    assert worth["fellow.example"] > worth["stranger.example"] > worth["mine.example"] == 0


def test_links_use_and_change_each_raise_a_site_and_none_replaces_content():
    hosts = [f"{name}.example" for name in ("plain", "linked", "wished", "changed", "tyres")]
    earlier = [page("changed.example", "tea sold out"), page("plain.example", "tea bags")]
    found = survey()
    read(found, page("seed.example", "tea", *hosts))
    read(
        found,
        page("plain.example", "tea bags", "linked.example", "tyres.example"),
        page("linked.example", "tea bags"),
        page("wished.example", "tea bags"),
        page("changed.example", "tea bags"),
        page("tyres.example", "tyres bags"),
    )
    found.sites["wished.example"].pages["more"] = page("wished.example", "samovars")
    ranked = {row["host"]: row for row in ranking.candidates(found, earlier, ["samovar", "tyre"])}
    plain, *raised, tyres = (ranked[host] for host in hosts)
    shares = [row["score"] / row["content"] for row in raised]
    assert min(shares) > plain["score"] / plain["content"] + 0.01
    assert [row["change_rate"] for row in (plain, *raised)] == [0, None, None, 1]
    assert list(ranked.values())[-1] is tyres


def test_a_link_that_led_to_a_form_raises_its_like_on_other_sites():
    ranker, start = LinkRanker(TO_FORMS), Step(Link("https://a.example/"))
    like, unlike = (Step(Link("https://b.example/x", words)) for words in ("Lager", "Presse"))
    assert ranker.chance(like) == ranker.chance(unlike)
    ranker.learn(
        Step(Link("https://a.example/7"), Step(Link("https://a.example/1", "Lager"), start)),
        paid=True,
    )
    assert ranker.chance(like) > ranker.chance(unlike)


def shop_with(labels, forms):
    """A seed whose home page has links with these labels, and one to an unread site."""
    found, home = survey(), page("seed.example", "tea", "lead.example")
    home.own_links = [Link(f"{home.url}{n}", label) for n, label in enumerate(labels)]
    seed = found.sites["seed.example"]
    found.read(seed, found.next_step(seed), home, forms)
    return found, seed, found.sites["lead.example"]


def test_a_site_with_a_form_is_worth_more_if_a_link_promises_other_sites():
    plain, listing = (shop_with(["Search", label], [FORM]) for label in ("Teapots", "Stockists"))
    assert listing[1].best_link > 2 * plain[1].best_link
    assert listing[0].next_step(listing[1]).link.anchor == "Stockists"


@pytest.mark.parametrize("forms", [[], [FORM]])
def test_endless_new_labels_and_a_footer_do_not_keep_other_sites_waiting(forms):
    found, seed, lead = shop_with(map("".join, permutations("bcdfg")), forms)
    while seed.worth > lead.worth:
        step = found.next_step(seed)
        footer = [Link("https://social.example/"), Link("https://video.example/")]
        found.read(seed, step, PageText(step.link.url, "", "tea", footer), forms)
    assert seed.visits <= (6 if forms else 30)


def test_the_tree_spreads_visits_over_directories_and_ends_at_depth_three():
    tree, step = LinkTree(), Step(Link("https://a.example/"))
    for path in ("news/1", "news/2", "news/3", "help/1", "shop/1"):
        tree.add(Step(Link(f"https://a.example/{path}"), step))
    assert {tree.take(lambda _: 1).branches[0] for _ in range(3)} == {"news", "help", "shop"}
    deep = LinkTree()
    for n in range(5):
        deep.add(step := Step(Link(f"https://a.example/{n}"), step))
    assert [deep.take(lambda _: 1).depth for _ in range(3)] == [1, 2, 3]
    assert not deep


def test_a_form_that_posts_to_each_page_it_is_on_is_one_form():
    site = survey().sites["seed.example"]
    addresses = ["https://seed.example/a", "https://seed.example/b"]
    assert [site.add_forms([SearchForm(url, "GET", "s")], url) for url in addresses] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("path", "shunned"),
    [
        ("search/", False),
        ("catalogsearch/advanced/", False),
        ("search?q=tea", True),
        ("?search=tea", True),
        ("cart/add/1", True),
        ("logout", True),
        ("list.pdf", True),
    ],
)
def test_a_search_page_is_opened_but_no_search_is_made(path, shunned):
    assert is_shunned(f"https://a.example/{path}") == shunned


def test_searches_name_public_seeds_only():
    options = DiscoveryOptions(seeds=["www.shop.example", "127.0.0.1:8000"], topic="tea & more")
    assert searxng.searches("https://s.example/", options) == [
        "https://s.example/search?q=tea+%26+more&format=json",
        "https://s.example/search?q=%22shop.example%22+-site%3Ashop.example&format=json",
    ]


@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["<a href=", "//[", "http://", "><img alt>"]))
)
def test_any_page_can_be_read(parts):
    found = survey()
    read(found, PageText.read("https://seed.example/", LexborHTMLParser("".join(parts))))
    assert all(site.url.startswith("http") for site in found.sites.values())
