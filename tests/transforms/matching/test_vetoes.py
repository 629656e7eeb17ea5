import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.transforms.matching.vetoes import conflict, traits


def between(one, other):
    return conflict(*(traits(title, None, None, None, None) for title in (one, other)))


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        ("arno kettle, red", "arno kettle (blue)", "colours"),
        ("fizz cola 330 ml", "fizz cola 6x330ml", "pack sizes"),
        ("volt aa 4-pack", "volt aa, pack of 8", "pack sizes"),
        ("nova phone 8gb 128gb", "nova phone 8 gb, 256 gb", "capacities"),
        ("olive oil 0,5 l", "olive oil 750ml", "capacities"),
        ("nova phone 13", "nova phone 13 leather case", "accessory"),
        ("nova phone 13", "charger for nova phone 13", "accessory"),
        ("nova x1 camera with case", "nova x1 camera case", "accessory"),
        ("nova phone 13", "nova phone 14", "number, size or edition"),
        ("nova phone 13", "nova phone 13 pro", "number, size or edition"),
    ],
)
def test_conflicts(one, other, why):
    assert why in between(one, other)
    assert between(other, one) == between(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("arno kettle grey", "arno kettle gray/black"),
        ("arno kettle", "arno kettle red 1.7 l"),
        ("disk 1tb", "disk 1,000 gb"),
        ("beans 12 oz", "beans 340g"),
        ("fizz cola 6 x 330 ml", "fizz cola 33cl 6-pack"),
        ("nova x1 camera with case", "nova x1 camera"),
    ],
)
def test_other_wordings_are_no_conflict(one, other):
    assert between(one, other) is None


@given(st.text("0123456789., xglpack-", max_size=30))
def test_no_title_conflicts_with_itself(title):
    assert between(title, title) is None
