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


COMBINED = {steps.__name__: steps for steps in (a_new_platform, a_card_with_no_stock_returns)}


def combined(name):
    return Story(name, COMBINED[name])
