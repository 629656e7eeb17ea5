"""Seeded damage to text, bytes and JSON, of the kinds that parsers trip on."""

import html
import json
import re

ODD_TEXTS = [
    *("", " ", "\x00", "\ud800", "a\udfffb", "²", "٣٤", "１２", "①", "İ", "ß", "ﷺ", "\u202e", "\r"),
    *("NaN", "sNaN", "Infinity", "-1", "0", "0.00001", "1e999999", "1e-999999", "9" * 5000),
    *("9" * 19, "0." + "0" * 40 + "1", "&#" + "9" * 5000 + ";", "&#xD800;", "&#0;", "1,2.3,4"),
    *("http://[", "//[::1", "http://a]b/", "https://a.example/\ud800", "%", "%2e%2e/", "%ff", "?"),
    *("#", "\\", '"', "'", "<", "{", "}", "[", "$", "€", ".", ",", ";jsessionid=1", "x" * 3000),
    *("0001-01-01T00:00+23:59", "9999-12-31T23:59-23:59", "99:99", "*", "&a", "*a", "!!set", "\n"),
]
_NUMBERS = ["NaN", "-Infinity", "1e999999", "1e-999999", "1e400", "1e308", "9" * 5000, "9" * 19]
_NUMBERS += ["-1", "0", "1", "1.5", "-0.0", "1e-7", "4000000000", "true", "false", "null"]
_SHAPES = ["[]", "{}", "[[]]", "[null]", '[1,"a"]', '{"a":1}', '{"@id":"#a"}', '[{"name":{}}]']
_SHAPES += ["[" * depth + "]" * depth for depth in (40, 300, 900, 5000)]
_HOLE = "a hole in the JSON"
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_OPENING = re.compile(r'\[?\{\s*"|"\{\\"|(?<=")\[\{&quot;[^"]*')


def garbled(rng, text, repeats=(2, 50)):
    """The text with a run of its tokens replaced, dropped, moved or repeated."""
    tokens = _TOKEN.findall(text) or [""]
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = rng.randrange(len(tokens) + 1)
        run = slice(at, at + rng.choice((0, 1, 1, 1, 2, 3, 5, 9, 20, 60)))
        odd, own = rng.choice(ODD_TEXTS), "".join(tokens[run])[:2000]
        tokens[run] = [rng.choice((odd, odd, own + odd, "", *rng.sample(tokens or [""], 1)))]
        if rng.random() < 0.3:
            tokens[at] = own * rng.choice(repeats)
    return "".join(tokens)


def flipped(rng, data):
    damaged = bytearray(data)
    for _ in range(rng.choice((1, 2, 8))):
        damaged[rng.randrange(len(data))] = rng.choice((0, 1, 127, 255, rng.randrange(256)))
    return bytes(damaged[: rng.choice((None, None, None, rng.randrange(len(data))))])


def swapped(rng, value):
    """The value as JSON, with one of its parts swapped for something of any type."""
    top = [json.loads(json.dumps(value))]
    places, pending = [], [top]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    holder, key = rng.choice(places)
    own, holder[key] = json.dumps(holder[key]), _HOLE
    texts = [json.dumps(rng.choice(ODD_TEXTS)), json.dumps(garbled(rng, own.strip('"')[:200]))]
    odd = [rng.choice(_NUMBERS), rng.choice(_SHAPES), rng.choice([f"[{own}]", json.dumps(own)])]
    whole = json.dumps(top[0], separators=(",", ":"))
    return whole.replace(json.dumps(_HOLE), rng.choice([*texts, *odd, *odd[:2]]))


def swapped_within(rng, text):
    """The text with one of the JSON values in it damaged: bare, quoted or in an attribute."""
    found, end = [], 0
    for opening in _OPENING.finditer(text):
        if (start := opening.start()) < end:
            continue
        try:
            if "&quot;" in opening[0]:
                value, end, wrap = json.loads(html.unescape(opening[0])), opening.end(), html.escape
            else:
                (value, end), wrap = json.JSONDecoder().raw_decode(text, start), str
            if isinstance(value, str):
                value, wrap = json.loads(value), json.dumps
        except ValueError:
            continue
        found.append((start, end, value, wrap))
    if not found:
        return garbled(rng, text)
    start, end, value, wrap = rng.choice(found)
    return text[:start] + wrap(swapped(rng, value)) + text[end:]


def encoded(text):
    return text.encode(errors="surrogatepass")
