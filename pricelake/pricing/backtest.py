"""How the rules of pricing.yaml would have priced the past, a day at a time."""

from dataclasses import dataclass
from datetime import date, timedelta

from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.pricing.repricing import check_rules
from pricelake.search.lookups import Row, read_rows
from pricelake.search.warehouse import Warehouse

MAX_DAYS = 1100

_KNOWN_DAYS = """
    SELECT min(valid_from)::DATE, (SELECT max(day) FROM work.conversions)
    FROM work.own_history SEMI JOIN work.ruled_items USING (offer_id)
    WHERE price IS NOT NULL
"""
_START = """
    CREATE TEMP TABLE last_prices (offer_id BIGINT, actual DECIMAL(18, 4), suggested DECIMAL(18, 4))
"""
# Until a rule first has a suggestion, the price is the one that was charged.
_DAY = """
    CREATE OR REPLACE TEMP TABLE items AS
    SELECT
        i.* REPLACE (
            coalesce(l.suggested, h.price) AS price, h.cost AS cost, h."map" AS "map",
            true AS is_price_sound
        ),
        h.price AS actual, l.actual AS actual_before, l.suggested AS suggested_before
    FROM work.ruled_items i
    JOIN work.own_history h USING (offer_id, currency)
    LEFT JOIN last_prices l USING (offer_id)
    WHERE h.price IS NOT NULL AND valid_from < {day} + 1 AND coalesce(valid_to >= {day} + 1, true);

    CREATE OR REPLACE TEMP TABLE rival_days AS
    FROM (
        SELECT
            own_offer_id, r.offer_id, r.site, r.gtin, match_probability,
            work.converted(r.price, factor) AS price,
            work.converted(work.shipping(r.price, r.shipping, c.flat, c.free_over), factor)
                AS shipping
        FROM work.rival_runs r
        JOIN items i ON i.offer_id = own_offer_id
        JOIN work.conversions c ON c.site = r.site AND c.currency = r.currency
            AND own_currency = i.currency AND c.day = least(seen_day, {day})
        WHERE {day} BETWEEN first_day AND last_day
    )
    WHERE price > 0;

    CREATE OR REPLACE TEMP TABLE priced AS
    SELECT *, coalesce(suggested_price, price) AS suggested
    FROM items JOIN work.apply_rules('items', 'rival_days') USING (offer_id);

    CREATE OR REPLACE TEMP TABLE last_prices AS
    SELECT offer_id, actual, coalesce(suggested_price, suggested_before) AS suggested FROM priced
    UNION ALL
    FROM last_prices ANTI JOIN priced USING (offer_id);

    {keep}
    SELECT
        place, rule, currency,
        count(*) AS sku_days,
        count(suggested_price) AS suggested_days,
        count(cost * tax_factor) AS costed,
        count(lowest_price) AS rivalled,
        sum(actual) AS actual_price,
        sum(suggested) AS suggested_price,
        sum(1 - cost::DOUBLE * tax_factor / actual) AS actual_margin,
        sum(1 - cost::DOUBLE * tax_factor / suggested) AS suggested_margin,
        count(*) FILTER (landed(actual, priced) <= lowest_price) AS actual_cheapest,
        count(*) FILTER (landed(suggested, priced) <= lowest_price) AS suggested_cheapest,
        count(*) FILTER (actual <> actual_before) AS actual_changes,
        count(*) FILTER (suggested <> coalesce(suggested_before, actual_before, actual))
            AS suggested_changes,
        count(*) FILTER (limited_by = 'min_margin') AS min_margin,
        count(*) FILTER (limited_by = 'map') AS "map",
        count(*) FILTER (limited_by = 'max_step') AS max_step
    FROM priced
    GROUP BY place, rule, currency
"""
_LANDED = """
    CREATE TEMP MACRO landed(amount, i) AS
        work.landed(amount, work.shipping(amount, i.stated_shipping, i.flat, i.free_over), NULL)
"""
_BY_RULE = """
    SELECT
        rule, currency,
        max(sku_days) AS skus,
        sum(sku_days) AS sku_days,
        sum(sku_days - suggested_days) AS no_suggestion,
        round(sum(COLUMNS('_price$')) / sum(sku_days), 4)::DECIMAL(18, 4),
        round(sum(COLUMNS('(actual|suggested)_margin')) / sum(costed), 4),
        round(sum(COLUMNS('_cheapest$')) / nullif(sum(rivalled), 0), 4),
        sum(COLUMNS('_changes$|^(min_margin|map|max_step)$'))
    FROM days
    GROUP BY place, rule, currency
    ORDER BY place, currency
"""


@dataclass(frozen=True)
class Backtest:
    first_day: date
    """Later than was asked, if the own catalogue's history is shorter."""
    last_day: date
    rules: list[Row]
    """A row for each rule and currency. Margins and the time spent cheapest are shares of 1."""
    is_stale: bool


def backtest(home: Home, days: int) -> Backtest:
    """Run the rules at the end of each UTC day, up to that of the last build."""
    if not 1 <= days <= MAX_DAYS:
        raise PricelakeError(f"A backtest covers from 1 to {MAX_DAYS:,} days.")
    is_stale = check_rules(home)[1]
    with Warehouse(home) as warehouse, warehouse.session() as db:
        [(since, last_day)] = db.execute(_KNOWN_DAYS).fetchall()
        if not since:
            raise PricelakeError("No rule of pricing.yaml fits a SKU that has had a price.")
        first_day = min(max(since, last_day - timedelta(days - 1)), last_day)
        db.execute(_START).execute(_LANDED)
        for n in range((last_day - first_day).days + 1):
            keep = "INSERT INTO days" if n else "CREATE TEMP TABLE days AS"
            db.execute(_DAY.format(day=f"DATE '{first_day + timedelta(n)}'", keep=keep))
        return Backtest(first_day, last_day, read_rows(db, _BY_RULE, ()), is_stale)
