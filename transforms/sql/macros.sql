-- Joins the parts of a key, so that no two lists of parts give the same text.
CREATE TEMP MACRO key_of(parts) AS
    array_to_string(list_transform(parts, lambda part: coalesce(part, '')), chr(31)),
    -- The same for a few parts, and much quicker.
    (a, b) AS concat(a, chr(31), b),
    (a, b, c) AS concat(a, chr(31), b, chr(31), c),
    (a, b, c, d) AS concat(a, chr(31), b, chr(31), c, chr(31), d);

-- A member of the ledger, KIND:SITE..., and the same under each name that its site had before.
CREATE TEMP MACRO under_every_name(site_name, text) AS [text] || [
    regexp_replace(text, '^(\w+:)[^\x1f]*', '\1' || renamed.former)
    FOR renamed IN getvariable('renames') IF renamed.site = site_name
];

-- Stands for a group's hashes, in whatever order they come.
CREATE TEMP MACRO digest_of(hashed) AS sum(hash(hashed));

-- Of a group's values, NULLs aside: the only one, if they agree; and whether they do not.
CREATE TEMP MACRO sole(value) AS if(min(value) = max(value), min(value), NULL);
CREATE TEMP MACRO differs(value) AS coalesce(min(value) <> max(value), false);

-- The last day on which a price that was seen at this time holds. Your own holds until you change
-- it, unless a crawl is there to see it again.
CREATE TEMP MACRO expiry(site, seen) AS if(
    site = getvariable('own_site') AND seen > getvariable('own_crawled'),
    'infinity'::DATE,
    seen::DATE + getvariable('carry_days')
);

CREATE TEMP MACRO is_own(site) AS site IS NOT DISTINCT FROM getvariable('own_site');

-- A shop's stores are sites of their own, but they are one rival, and yours are none.
CREATE TEMP MACRO shop_of(site) AS coalesce(getvariable('shops')[site], site);
CREATE TEMP MACRO is_rival(site) AS shop_of(site) <> shop_of(getvariable('own_site'));

CREATE TEMP MACRO is_current(site, seen) AS
    expiry(site, seen) >= getvariable('as_of')::DATE AND NOT list_contains(getvariable('without_file'), site);

CREATE TEMP MACRO is_new(condition) AS condition_key(condition) = 'new';

-- A page that nothing links to may be for a product that is not on sale yet, so it must say that it is.
CREATE TEMP MACRO is_on_sale(availability, unlinked) AS
    if(unlinked, availability IS NOT DISTINCT FROM 'in_stock', availability IS DISTINCT FROM 'out_of_stock');

CREATE TEMP MACRO is_buyable(availability, unlinked, condition) AS
    is_on_sale(availability, unlinked) AND is_new(condition);

CREATE TEMP MACRO without_options(url, options) AS
    if(options <> '', replace(url, '?' || options, ''), url);

CREATE TEMP MACRO folded(text) AS nullif(lower(strip_accents(left(text, 300))), '');
CREATE TEMP MACRO code_of(text) AS nullif(regexp_replace(folded(text), '[^\pL\pN+]', '', 'g'), '');

CREATE TEMP MACRO category_steps(category) AS regexp_split_to_array(trim(category, '>»›|/ '), '\s*[>»›|]\s*| / ');

CREATE TEMP MACRO url_ending(url) AS nullif(regexp_extract(url, '([^/]+)/?$', 1), '');

CREATE TEMP MACRO is_wholesale(min_order) AS coalesce(min_order, 1) > 1;

-- A worked-out amount, or NULL if the type for money cannot hold it.
CREATE TEMP MACRO as_money(amount) AS nullif(TRY_CAST(amount AS DECIMAL(18, 4)), 0);

-- Unlike floats, these give the same sum in any order.
CREATE TEMP MACRO exact(number) AS number::DECIMAL(18, 14);

-- What an observation says of its price.
CREATE TEMP MACRO price_reading(o) AS {
    seen: o.observed_at, price: o.price, price_max: o.price_max, currency: if(o.price IS NULL, NULL, o.currency),
    conditional_price: o.conditional_price, price_condition: o.price_condition, confidence: o.confidence
};
