"""`pricelake serve` under load, while builds are published: `python -m benchmarks.load`.

Exits with 1 if a request fails, or if a run does not see the build that was published during it.
"""

import argparse
import csv
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from queue import SimpleQueue
from random import Random
from urllib.parse import quote_plus

import duckdb

import pricelake
from benchmarks import DATA, Row, print_table
from benchmarks.search import fill_fts5
from pricelake import pipeline
from pricelake.lake.home import Home

FOLDER = DATA / "prices"
SHOPS = 5
MIX = {
    "/api/search?q={words}": 35,
    "/?q={words}": 20,
    "/api/suggest?q={prefix}": 30,
    "/products/{id}": 12,
    "/": 1,
    "/trends": 1,
    "/sites": 1,
}
SEARCH = "/api/search?q={words}"
ALONE = {
    "Search API": SEARCH,
    "Product page": "/products/{id}",
    "Suggestions": "/api/suggest?q={prefix}",
}
# The dates move up to today, or every price would be too old to count.
_HISTORY = """
    SELECT
        shop, product_id AS sku, title AS name, brand, model AS mpn, price_min AS price, currency,
        date + (current_date - 1 - max(date) OVER ())::INTEGER AS observed_at
    FROM read_csv($1) prices JOIN read_csv($2) products USING (product_id)
    WHERE lower(condition) = 'new'
    QUALIFY row_number() OVER (PARTITION BY shop, product_id, date ORDER BY price_min) = 1"""


def import_rows(home: Home, site: str, header: list[str], rows: list[tuple[object, ...]]) -> None:
    path = home.path / f"{site}.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    pipeline.validate(home, pipeline.import_file(home, path, site))


def fill(home: Home) -> None:
    files = [str(FOLDER / f"electronics_{name}.csv") for name in ("prices", "products")]
    result = duckdb.execute(_HISTORY, files)
    header, rows = [column[0] for column in result.description][1:], result.fetchall()
    for shop, _ in Counter(row[0] for row in rows).most_common(SHOPS):
        site = re.sub(r"\W+", "-", shop.lower())
        import_rows(home, site, header, [row[1:] for row in rows if row[0] == shop])
    pipeline.build(home)


def make_paths(home: Home, count: int, chance: Random, mix: dict[str, int]) -> list[str]:
    with pricelake.connect(home) as warehouse:
        products = warehouse.sql("SELECT product_id, name FROM products ORDER BY product_id")
    paths = []
    for pattern in chance.choices(list(mix), list(mix.values()), k=count):
        product = chance.choice(products)
        words = " ".join(product["name"].replace(" - ", " ").split()[: chance.randint(2, 4)])
        prefix = quote_plus(words[: chance.randint(2, 12)])
        paths.append(
            pattern.format(words=quote_plus(words), prefix=prefix, id=product["product_id"])
        )
    return paths


def stage_build(home: Home, site: str) -> str:
    """A build that adds a site, and has only to be published."""
    import_rows(home, site, ["name", "price", "currency"], [(f"Canary {site}", 1, "USD")])
    build_id = pipeline.start_build(home)
    assert build_id
    pipeline.build_step(home, build_id, "build_marts")
    return build_id


@contextmanager
def serving(*command: str) -> Iterator[int]:
    with subprocess.Popen(
        [sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            yield int(server.stdout.readline().rpartition(":")[2].strip("/\n"))
        finally:
            server.terminate()


def get(connection: HTTPConnection, path: str) -> bytes | None:
    """The reply's body, or None unless it is a 200."""
    try:
        connection.request("GET", path)
        reply = connection.getresponse()
        body = reply.read()
    except (OSError, HTTPException):
        connection.close()
        return None
    return body if reply.status == 200 else None


def timer(port: int, clients: int) -> Callable[[str], float | None]:
    """From a path to the milliseconds of its reply, or None if it fails."""
    connections: SimpleQueue[HTTPConnection] = SimpleQueue()
    for _ in range(clients):
        connections.put(HTTPConnection("127.0.0.1", port, timeout=60))

    def timed(path: str) -> float | None:
        connection, began = connections.get(), time.perf_counter()
        body = get(connection, path)
        connections.put(connection)
        return None if body is None else 1000 * (time.perf_counter() - began)

    return timed


def alone(home: Home, port: int, pattern: str, count: int, clients: int) -> tuple[int, float]:
    """The failures and requests a second of one route, after a tenth as many to warm it up."""
    paths = make_paths(home, count + count // 10, Random(pattern), {pattern: 1})
    timed = timer(port, clients)
    with ThreadPoolExecutor(clients) as pool:
        times = list(pool.map(timed, paths[count:]))
        began = time.perf_counter()
        times += pool.map(timed, paths[:count])
    return times.count(None), count / (time.perf_counter() - began)


def beside_peer(home: Home, port: int, count: int, clients: int) -> Iterator[Row]:
    fill_fts5(home)
    with serving("benchmarks.load_peer", str(home.path / "fts5.sqlite")) as peer:
        found = {"FastAPI over FTS5": alone(home, peer, SEARCH, count, clients)}
    found |= {name: alone(home, port, path, count, clients) for name, path in ALONE.items()}
    for name, (failed, rate) in found.items():
        share = rate / found["FastAPI over FTS5"][1]
        counts = {"Requests": count, "Clients": clients, "Failed": failed}
        yield {"Route": name, **counts, "A second": round(rate), "Of the peer": f"{share:.2f}"}


def run(home: Home, port: int, count: int, clients: int) -> dict[str, object]:
    canary = f"canary-{count}-{clients}"
    paths, build_id = make_paths(home, count, Random(canary), MIX), stage_build(home, canary)
    timed, began = timer(port, clients), time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        replies = [pool.submit(timed, path) for path in paths]
        replies[count // 10].result()
        pipeline.publish(home, build_id)
        later = sum(not reply.done() for reply in replies)
    seconds = time.perf_counter() - began
    times = [took for reply in replies if (took := reply.result()) is not None]
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        shown = canary.encode() in (get(connection, "/api/sites") or b"")
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return {
        "Requests": count,
        "Clients": clients,
        "Failed": count - len(times),
        "Ended after the build": later,
        "It showed": "yes" if shown else "no",
        **{f"p{n} ms": round(cuts[n - 1]) for n in (50, 95, 99)},
        "A second": round(count / seconds),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, nargs="+", default=[100, 1000, 5000])
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 100])
    options, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        fill(home := Home(folder).make())
        with pricelake.connect(home) as warehouse:
            sizes = "SELECT count(DISTINCT product_id) AS products, count(*) AS offers FROM offers"
            print(*warehouse.sql(sizes), file=sys.stderr)
        with serving("pricelake", "--home", folder, "serve", "--port", "0") as port:
            routes = list(beside_peer(home, port, max(options.requests), max(options.clients)))
            for count in options.requests:
                for clients in options.clients:
                    results.append(run(home, port, count, clients))
                    print(results[-1], file=sys.stderr)
    print_table(routes)
    print()
    print_table(results)
    sys.exit(any(row["Failed"] or row.get("It showed") == "no" for row in [*routes, *results]))


if __name__ == "__main__":
    main()
