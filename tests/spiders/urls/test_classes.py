import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.spiders.urls.classes import UrlClasses, label

SHOP = "https://shop.example"
WORDS = ["kettle", "toaster", "whisk", "ladle", "sieve", "grater"]


def taught(**forms):
    classes = UrlClasses()
    for url_class, form in forms.items():
        for n in range(24):
            classes.learn(SHOP + form.format(word=WORDS[n % 6], n=n + 2), url_class)
    return classes


@pytest.mark.parametrize(
    "forms",
    [
        ("/c/{word}", "/c/{word}?page={n}", "/p/{word}-{n}", "/blog/{n}/{word}"),
        ("/{word}/", "/{word}/page/{n}/", "/big-{word}-{n}.html", "/news/{word}{n}"),
        (
            "/index.php?route=product/category&path={n}",
            "/index.php?route=product/category&path={n}&page={n}",
            "/index.php?route=product/product&product_id={n}",
            "/index.php?route=information/information&information_id={n}",
        ),
    ],
)
def test_both_ways_class_unseen_urls_of_a_sites_own_forms(forms):
    forms = dict(zip(["index", "page_flip", "product", "other"], forms, strict=True))
    classes = taught(**forms)
    for url_class, form in forms.items():
        url = SHOP + form.format(word="spoon", n=77)
        assert (classes.patterns.classify(url), classes.bayes.classify(url)) == (url_class,) * 2


def test_patterns_leave_unseen_and_mixed_branches_untagged():
    patterns = taught(product="/p/{word}", index="/x/{word}", other="/x/{word}s").patterns
    assert patterns.classify(f"{SHOP}/help/returns") == "untagged"
    assert patterns.classify(f"{SHOP}/x/spoon") == "untagged"


def test_one_page_that_led_to_an_offer_makes_its_like_worth_a_request():
    classes = taught(product="/p/{word}", other="/blog/post-{n}")
    assert classes.is_surely_other(f"{SHOP}/blog/post-99")
    assert not classes.is_surely_other(f"{SHOP}/sale")
    classes.learn(f"{SHOP}/blog/gifts-1", label(f"{SHOP}/blog/gifts-1", "other", leads=True))
    assert not classes.is_surely_other(f"{SHOP}/blog/post-99")


@given(st.text())
def test_any_path_can_be_learned_and_one_example_tags_nothing(path):
    classes = UrlClasses()
    classes.learn(f"{SHOP}/{path}", "product")
    assert classes.classify(f"{SHOP}/{path}") == "untagged"
