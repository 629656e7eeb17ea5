"""What a URL leads to, told before it is fetched, from what a site's other URLs led to."""

from pricelake.core.page_numbers import page_number
from pricelake.spiders.urls.classes.bayes import Bayes
from pricelake.spiders.urls.classes.parts import UrlClass
from pricelake.spiders.urls.classes.patterns import Patterns

__all__ = ["Bayes", "Patterns", "UrlClass", "UrlClasses", "label"]

MIN_SURE = 20


def label(url: str, outcome: str, *, turned: bool = False, leads: bool = False) -> UrlClass:
    """The class that a fetch shows a URL to have. A fetch that read no page shows none.

    `turned`: a listing named it as its next page. `leads`: a product or listing was found by it.
    """
    if outcome == "listing":
        return "page_flip" if turned or (page_number(url) or 1) > 1 else "index"
    if outcome == "other":
        return "index" if leads else "other"
    return "product" if outcome == "product" else "untagged"


class UrlClasses:
    """Both classifiers, for one site. They learn a URL at a time, so also during a crawl."""

    def __init__(self) -> None:
        self.patterns, self.bayes = Patterns(), Bayes()

    def learn(self, url: str, url_class: UrlClass) -> None:
        if url_class != "untagged":
            self.patterns.learn(url, url_class)
            self.bayes.learn(url, url_class)

    def classify(self, url: str) -> UrlClass:
        """By a pattern, which is seldom wrong, and by Naive Bayes where none fits."""
        found = self.patterns.classify(url)
        return self.bayes.classify(url) if found == "untagged" else found

    def is_surely_other(self, url: str) -> bool:
        """Whether many pages like it were read, and none showed an offer or led to one."""
        like = self.patterns.like(url)
        return like["other"] == like.total() >= MIN_SURE and self.bayes.classify(url) == "other"
