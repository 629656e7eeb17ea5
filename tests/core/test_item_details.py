import pytest

from pricelake.core.item_details import condition_in


@pytest.mark.parametrize(
    ("condition", "texts"),
    [
        ("new", "New, never used|unused|nicht gebraucht|ungebraucht|jamais utilisé|nunca usado"),
        ("new", "New with tags|New (other)|New other: may have been used for display"),
        ("new", "New: unopened, undamaged|Has never been used|New, not refurbished|не б/у"),
        ("used", "Like new|Like new, never used|wie neu|comme neuf|Used, not refurbished"),
        ("used", "UsedCondition|Used once|Open box|d'occasion"),
    ],
)
def test_a_denial_of_use_is_not_use(condition, texts):
    assert {text: condition_in(text) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), condition
    )
