-- A replay may find a seller where none was read, or a new item where a used one was. On a page of
-- several offers, no name of such an offer is in the ledger, so it takes the one that fell vacant.
INSERT INTO offer_members
WITH unknown AS (
    SELECT *, string_split(qualifiers, chr(31)) AS parts
    FROM offer_keys
    ANTI JOIN (FROM offer_members SEMI JOIN entries USING (member)) known ON known.cluster = offer_key
    WHERE kind = 'page' AND EXISTS (FROM entries)
),

guesses AS (
    SELECT md5('named:' || key_of(site, stated_item, former, name)) AS member, site, offer_key, since
    FROM unknown, unnest([key_of(parts[1], '', parts[3]), key_of(parts[1], parts[2], 'used')]) AS f (former)
)

SELECT site, member, min(offer_key), min(since)
FROM guesses
SEMI JOIN entries USING (member)
ANTI JOIN offer_members USING (member)
GROUP BY site, member;
