"""Seeded tables, in which most cells are clean and some are just short of it."""

import csv
import io
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from stdnum import ean

ODD = [
    *("", " ", "n/a", "NULL", "-", "0", "Total", "TOTAL (3)", "Summe:", "KITCHEN", "a  b c d"),
    *(" Kettle", "Tom &amp; Jerry", "Pen&notebook", "cafe\u0301 noir", "soft\u00adware", "x\ty z"),
    *('27" screen', "one\ntwo", "a,b;c", "Чайник 2 л", "电热水壶 1.7", "1.23E+11"),
    *("free", "\u00a0"),
]
ODD_AMOUNTS = [
    *("0", "0.00", "-5.00", "1,299.00", "$5.10", "€7.25", "12.50 EUR", "USD 3", "9.5 kr", "5 KG"),
    *("1e3", "12.34567", "0.00001", "1" + "0" * 15, "١٢", "12.", ".5", "007.50", "3 E", "5-6"),
]
ODD_TIMES = [
    *("2024-02-30", "2024-03-01T10:00+02:00", "13/02/2024", "45000", "2099-01-01", "1850-01-01"),
    *("2024-03-01 24:00:00", "2024-03-01T10:00:00.1234567Z", "2024-03-01Z", "1 March 2024"),
]
URL_PIECES = [*"/?#.%;@&=:'\\[|^ é_~-", "..", "%2e", "%2E", "%7e", "%41", "//", "xn--", "A", "0x1"]


def amount(rng, mark="."):
    whole = rng.choice([0, rng.randrange(20), rng.randrange(2000), rng.randrange(10**10)])
    places = rng.choice([0, 1, 2, 2, 2, 4])
    return f"{whole}{mark * bool(places)}{''.join(rng.choices('0059', k=places))}"


def barcode(rng):
    digits = "".join(rng.choices("00123456789", k=rng.choice([7, 9, 10, 11, 12, 12, 13, 14])))
    return digits + ean.calc_check_digit(digits)


def time(rng):
    at = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(90 * 86400))
    text = at.isoformat(rng.choice("T "))[:19] + rng.choice(["", "", ".25", ".000001"])
    return rng.choice([text[:10], text[:16], text, f"{text}Z", f"{text}+00:00", f"{text}+00"])


def url(rng):
    return f"https://shop.example/p/kettle-{rng.randrange(99)}" + rng.choice(["", "/", "?v=1&a=2"])


def garbled(rng, text, pieces):
    for _ in range(rng.randrange(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(2) :]
    return text


def cell(rng, header, dirt, mark="."):
    is_odd = rng.random() < dirt
    if is_odd and rng.random() < 0.4:
        return rng.choice(ODD)
    match header:
        case "price" | "sale_price" | "list_price" | "shipping" | "cost" | "map" | "units_sold":
            if header != "price" and rng.random() < 0.4:
                return ""
            return rng.choice(ODD_AMOUNTS) if is_odd else amount(rng, mark)
        case "observed_at" | "sale_starts" | "sale_ends":
            return rng.choice(ODD_TIMES) if is_odd else time(rng)
        case "url" | "image_url":
            return garbled(rng, url(rng), URL_PIECES) if is_odd else url(rng)
        case "gtin":
            return garbled(rng, barcode(rng), "0 1-'X") if is_odd else barcode(rng)
        case "shop":
            return rng.choice(["Alpha", "Beta", " Beta", "Gamma"])
    clean = {
        "currency": ["EUR", "EUR", "USD", "€", "eur", ""],
        "availability": ["in stock", "sold out", "3", "0", "yes"],
        "condition": ["new", "used", ""],
        "quantity": ["1", "2.5", "6 x 330 ml", ""],
        "unit": ["kg", "500 g", ""],
        "min_order": ["1", "10", "2.5"],
        "rating": ["4.5", "3", ""],
    }.get(header)
    text = rng.choice(clean) if clean else f"{header.title()} {rng.randrange(60)}"
    return garbled(rng, text, ODD) if is_odd else text


def table(rng, extra=()):
    """Headers and rows of text."""
    optional = "sku url gtin sale_price list_price shipping currency availability condition brand"
    rare = "observed_at sale_starts sale_ends quantity unit min_order rating variant id remark"
    headers = [rng.choice(["name", "title"]), "price", *extra]
    headers += [name for name in optional.split() if rng.random() < 0.5]
    headers += [name for name in rare.split() if rng.random() < 0.25]
    rng.shuffle(headers)
    dirt, mark = rng.choice([0, 0.02, 0.2]), rng.choice("..,")
    return headers, [[cell(rng, name, dirt, mark) for name in headers] for _ in range(60)]


def as_csv(rng, headers, rows):
    text, end = io.StringIO(), rng.choice(["\n", "\n", "\r\n", "\r"])
    delimiter, quoting = rng.choice(",,;\t|"), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows([["Prices"], []] * (rng.random() < 0.2) + [headers])
    blank = [""] * len(headers)
    for row in rows:
        if rng.random() < 0.06:
            others = [headers, [], blank, ["Toys", *blank[1:]], row[:-1], [*row, ""], [*row, "x"]]
            writer.writerow(rng.choice(others))
        if rng.random() < 0.02 and not any("\n" in one for one in row):
            text.write(rng.choice(["", " ", "\ufeff"]) + delimiter.join(row) + end)
        else:
            writer.writerow(row)
    return text.getvalue().removesuffix(rng.choice(["", end])).encode()


def typed(rng, header, cells):
    """As a database would hold the column, with NULL for what does not fit its type."""
    zone = rng.choice([UTC, timezone(timedelta(hours=2))])
    ways = [(str, pa.string()), (str, pa.large_string())]
    if header in ("price", "sale_price", "list_price", "shipping", "cost", "rating", "quantity"):
        ways += [(float, pa.float64()), (float, pa.float32()), (Decimal, pa.decimal128(18, 4))]
    if header in ("gtin", "price", "availability", "min_order"):
        ways += [(int, pa.int64()), (float, pa.float64())]
    if header in ("observed_at", "sale_ends"):
        ways += [
            (date.fromisoformat, pa.date32()),
            (datetime.fromisoformat, pa.timestamp("ms")),
            (datetime.fromisoformat, pa.timestamp("ns", zone)),
        ]
    read, of_type = rng.choice(ways)

    def value(text):
        try:
            return pa.scalar(read(text), of_type).as_py()
        except (ValueError, ArithmeticError, TypeError):
            return None

    column = pa.array(list(map(value, cells)), of_type)
    return column.dictionary_encode() if read is str and rng.random() < 0.2 else column


def write(rng, path, headers, rows):
    if path.suffix == ".csv":
        path.write_bytes(as_csv(rng, headers, rows))
        return
    columns = zip(headers, zip(*rows, strict=True), strict=True)
    found = pa.table({header: typed(rng, header, cells) for header, cells in columns})
    if path.suffix == ".parquet":
        pq.write_table(found, path)
    else:
        path.write_bytes(b"\n".join(orjson.dumps(row, default=str) for row in found.to_pylist()))
