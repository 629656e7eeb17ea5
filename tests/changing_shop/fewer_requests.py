"""Stories of shops that could be read in fewer requests, and of shops that only seem so."""

from tests.changing_shop.story import Story

PAGE_SIZES = {
    "honoured": (3, 0),
    "capped": (6, 0),
    "ignored": (0, 9),
    "lossy": (0, 9),
    "broken": (0, 9),
    "forbidden": (0, 9),
    "honoured_then_lossy": (3, 0),
    "honoured_then_broken": (3, 0),
    "honoured_then_forbidden": (3, 0),
}
"""How many large and usual pages the first refresh reads, of three listings of 11 or 12 cards."""
DATES = ["true", "false", "false_on_a_card", "false_behind_cards"]


def page_size(name):
    at_first, _, later = name.partition("_then_")

    def steps(story):
        shop = story.shop
        for _ in range(15):
            shop.add()
        yield True
        story.change("prices_move")
        story.change("products_are_added")
        read = shop.listings_read
        yield False
        large = sum("limit=" in path for path in read)
        story.expect((large, len(read) - large) == PAGE_SIZES[name], f"{read} are the fewest")
        if later:
            shop.large_page = later
            story.change("prices_move")
            yield False
            story.expect(story.log[-1].endswith(", ok"), "the site is well")
            read = shop.listings_read
            yield False
            story.expect(len(read) == 9, f"{read} are the usual pages")
        story.change("products_are_removed")
        yield True

    return Story(f"size_{name}", steps, has_sitemap=False, large_page=at_first)


def sitemap_dates(name):
    """Enough prices move to prove the dates. By day 19, all that was read by day 4 is due."""

    def steps(story):
        shop = story.shop
        moving, still = [shop.add() for _ in range(22)], [shop.add() for _ in range(55)]
        yield True
        for product in moving:
            product.items[None].price += 1
        for _ in ("day 1", "day 3", "day 4"):
            yield False
        lately = []
        for day in (9, 10, 19):
            if day == 19 and name.startswith("false_"):
                shop.dates = "frozen"
                moving[0].items[None].price += name == "false_on_a_card"
                for product in still[:: 10 if name == "false_on_a_card" else 2]:
                    product.items[None].in_stock = False
            lately.append(shop.opened)
            yield False
        unread = {product.slug for product in still}.difference(*lately)
        story.expect(len(unread) >= 10 if name == "true" else not unread, f"{unread} may wait")

    return Story(f"dates_{name}", steps, dates="frozen" if name == "false" else "true")
