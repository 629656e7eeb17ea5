"""Which pages led to a site's offers before, so that it matters if one of them gives nothing."""

from pricelake.lake import catalogue, replies
from pricelake.lake.storage import Lake


class KnownPages:
    """From the fetch logs of the last published crawl, and of the last complete one."""

    def __init__(self, lake: Lake, site: str) -> None:
        self.with_offers: set[str] = set()
        self.products: set[str] = set()
        self.leading: set[str] = set()
        """Those with offers, and each page on the way to one."""
        self.already_empty: set[str] = set()
        """Those of them that the last crawl found gone, or that led it to no offer."""
        landed = (b.manifest for b in catalogue.read(lake, site) if b.status == "published")
        crawls = [one for one in landed if one.kind == "crawl" and one.is_by_spider]
        last_complete = [one for one in crawls if one.complete][-1:]
        for crawl in {one.batch_id: one for one in [*last_complete, *crawls[-1:]]}.values():
            referrers: dict[str, set[str]] = {}
            found, self.already_empty = set(), set()
            for fetch in replies.rows(lake, crawl, "fetches"):
                url, outcome = fetch["url"], fetch["outcome"]
                referrers.setdefault(url, set()).update(filter(None, [fetch["referrer"]]))
                if outcome in ("product", "listing"):
                    found.add(url)
                if outcome in ("product", "redirect"):
                    self.products.add(url)
                elif outcome in ("other", "gone"):
                    self.already_empty.add(url)
            self.with_offers |= found
            waiting = list(found)
            while waiting:
                waiting += (earlier := referrers.get(waiting.pop(), set()) - found)
                found |= earlier
            self.leading |= found
            self.already_empty -= found
