"""Stories of changes that are each harmless alone, and did harm together."""

from tests.changing_shop.story import Story


def a_new_platform(story):
    """A walk never asks for the old URLs, so it sees no redirect."""
    yield True
    story.change("pages_move")
    story.change("skus_are_renamed")
    yield True


def a_card_with_no_stock_returns(story):
    yield True
    story.change("a_product_is_discontinued")
    yield False
    story.undo("a_product_is_discontinued")
    yield False


def a_move_is_rolled_back(story):
    yield True
    story.change("pages_move")
    yield False
    story.undo("pages_move")
    story.change("the_cheapest_size_is_removed")
    yield False


def misleading_cards_link_to_former_urls(story):
    """Their `$` is read as the site file's USD."""
    yield True
    story.change("pages_move")
    yield False
    story.change("the_currency_changes")
    yield True
    story.undo("pages_move")
    story.shop.walled = story.shop.products[2:]
    yield False


COMBINED = {
    steps.__name__: steps
    for steps in (
        a_new_platform,
        a_card_with_no_stock_returns,
        a_move_is_rolled_back,
        misleading_cards_link_to_former_urls,
    )
}


def combined(name):
    return Story(name, COMBINED[name])
