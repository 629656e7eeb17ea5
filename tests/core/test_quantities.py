import random
from decimal import Decimal

import pytest

from pricelake.core.quantities import measure_after, pack_size


def measure(text):
    amount, _, unit = (text or "").partition(" ")
    return (Decimal(amount), unit) if text else (None, None)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("Pils 20 x 0,5 l", "10 l"),
        ("Pils Kasten 20 Flaschen à 0,5 l", "10 l"),
        ("Pils Kiste 24 à 0,33l", "7.92 l"),
        ("Radler 6er-Pack 0,5 l", "3 l"),
        ("Radler 6er-Pack", "6 item"),
        ("Cola, case of 24 330ml cans", "7920 ml"),
        ("Cola 24 330ml cans", "7920 ml"),
        ("Cola 4 x 6 x 330 ml", "7920 ml"),
        ("Cola 1.98 l (6x330ml)", "1980 ml"),
        ("Cola 330mlx24", "7920 ml"),
        ("Soap, makes 800ml x200ml", "800 ml"),
        ("Glue 10 fl.-oz.", "10 fl oz"),
        ("Step, 250 lb. load capacity", None),
        ("2 gal. oil-free compressor", None),
        ("Cola Max 2 l", "2 l"),
        ("Eau 6 bouteilles de 1,5 L", "9 l"),
        ("Cerveza 12 latas 33 cl", "396 cl"),
        ("Pralinen 24 Stück 300 g", "300 g"),
        ("Riegel 24 Stück à 50 g", "1200 g"),
        ("Milk, 1 gal", "128 fl oz"),
        ("Milk, Half Gallon", "64 fl oz"),
        ("Milk ½ gal", "64 fl oz"),
        ("Milk, Gallon", "128 fl oz"),
        ("Motor oil 5-Quart", "160 fl oz"),
        ("Cream 1 pt", "16 fl oz"),
        ("Milk 4 pints, 2.272L", "2.272 l"),
        ("Card stock 12 pt", None),
        ("Washing machine WM8, 8 kg", None),
        ("Lave-linge hublot 9 kg", None),
        ("Стиральная машина 6 кг", None),
        ("Einbaukühlschrank 300 l", None),
        ("Hiking backpack 30L", None),
        ("Slow cooker 6 qt", None),
        ("Adjustable dumbbell 24 kg", None),
        ("Hook, max. 120 kg", None),
        ("Stool, 150 kg capacity", None),
        ("Tripod for 3 kg", None),
        ("Stativ für 3 kg", None),
        ("Cheddar, price for 500 g", "500 g"),
        ("Food for cats 2 kg", "2 kg"),
        ("Phone 5g 128GB", None),
        ("Bin bags 30 l, 20 pack", "20 item"),
        ("Pants 9-14 kg, 44 pcs", "44 item"),
        ("Food for dogs over 25 kg, 12 kg", "12 kg"),
        ("Washing machine cleaner 1 kg", "1 kg"),
        ("Kettle descaler 500 ml", "500 ml"),
        ("Kettle chips 150 g", "150 g"),
        ("Saffron 5g", "5 g"),
    ],
)
def test_contents(name, contents):
    assert pack_size(name) == measure(contents)


def test_the_variant_goes_first_and_the_name_says_what_it_measures():
    assert pack_size("Rice 1 kg", "5 kg") == (5, "kg")
    assert pack_size("Washing machine", "8 kg") == (None, None)


def test_a_british_pint_is_imperial():
    assert pack_size("Milk 2 pints", currency="GBP") == measure("1136.52 ml")


def test_a_crate_holds_its_count_times_its_size():
    dice = random.Random(12)
    forms = ("{} x {} ml", "{} Dosen à {} ml", "case of {} {}ml cans", "{1}ml ({0} pack)")
    for _ in range(300):
        count, size = dice.randint(2, 48), dice.randint(20, 999)
        name = f"Tonic {dice.choice(forms).format(count, size)}"
        assert pack_size(name) == (count * size, "ml"), name


@pytest.mark.parametrize(
    ("text", "per"),
    [
        ("/kg", "1 kg"),
        (" / lb", "1 lb"),
        (" per 100 g", "100 g"),
        ("* pro KG inkl. MwSt.", "1 kg"),
        (" le kilo", "1 kg"),
        (" (per pound)", "1 lb"),
        (" за 1 кг", "1 kg"),
        ("/gal", "128 fl oz"),
        ("/month", None),
        (" per label", None),
        (" ol", None),
        (" 500 g", None),
        (" each, 2.99/kg", None),
    ],
)
def test_what_a_price_is_for(text, per):
    assert measure_after(text) == measure(per)
