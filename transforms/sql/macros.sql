-- Joins the parts of a key, so that no two lists of parts give the same text.
CREATE TEMP MACRO key_of(parts) AS
    array_to_string(list_transform(parts, lambda part: coalesce(part, '')), chr(31));

-- A member of the ledger, KIND:SITE..., and the same under each name that its site had before.
CREATE TEMP MACRO under_every_name(site_name, text) AS [text] || [
    regexp_replace(text, '^(\w+:)[^\x1f]*', '\1' || renamed.former)
    FOR renamed IN getvariable('renames') IF renamed.site = site_name
];

-- Of a group's values, NULLs aside: the only one, if they agree; and whether they do not.
CREATE TEMP MACRO sole(value) AS if(min(value) = max(value), min(value), NULL);
CREATE TEMP MACRO differs(value) AS coalesce(min(value) <> max(value), false);

-- Whether a price seen at this time still holds on the build's day.
CREATE TEMP MACRO is_fresh(seen) AS
    seen::DATE + getvariable('carry_days') >= getvariable('as_of')::DATE;

CREATE TEMP MACRO is_new(condition) AS condition_key(condition) = 'new';

CREATE TEMP MACRO is_buyable(availability, condition) AS
    availability IS DISTINCT FROM 'out_of_stock' AND is_new(condition);

CREATE TEMP MACRO is_wholesale(min_order) AS coalesce(min_order, 1) > 1;

-- A worked-out amount, or NULL if the type for money cannot hold it.
CREATE TEMP MACRO as_money(amount) AS nullif(TRY_CAST(amount AS DECIMAL(18, 4)), 0);

-- Unlike floats, these give the same sum in any order.
CREATE TEMP MACRO exact(number) AS number::DECIMAL(18, 14);

-- What an observation says of its price.
CREATE TEMP MACRO price_reading(o) AS {
    seen: o.observed_at, price: o.price, currency: if(o.price IS NULL, NULL, o.currency),
    conditional_price: o.conditional_price, price_condition: o.price_condition, confidence: o.confidence
};
