-- Most addresses have nothing to normalise, and are spared the call into Python.
CREATE MACRO normal(url) AS
CASE WHEN regexp_matches(url, '[?#;%]') THEN normalise_url(url) ELSE url END;

CREATE MACRO shows(value, field, unread) AS
CASE WHEN value IS NOT NULL THEN true WHEN NOT list_contains(unread, field) THEN false END;

-- The ways to know a sighting again: as the same offer (0) or, failing that, by its address (1).
CREATE MACRO handles(offer, addresses) AS
[{rank: 0, key: offer}] || addresses.list_transform(lambda address: {rank: 1, key: address});
