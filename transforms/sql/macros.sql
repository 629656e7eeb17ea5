-- Joins the parts of a key, so that no two lists of parts give the same text.
CREATE TEMP MACRO key_of(parts) AS
    array_to_string(list_transform(parts, lambda part: coalesce(part, '')), chr(31));

-- Whether a price seen at this time still holds on the build's day.
CREATE TEMP MACRO is_fresh(seen) AS
    seen::DATE + getvariable('carry_days') >= getvariable('as_of')::DATE;

CREATE TEMP MACRO is_buyable(availability, condition) AS
    availability IS DISTINCT FROM 'out_of_stock' AND coalesce(condition, 'new') = 'new';
