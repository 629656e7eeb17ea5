-- A replay may find a seller where none was read, or a new item where a used one was. On a page of
-- several offers, no name of such an offer is in the ledger, so it takes the one that fell vacant.
CREATE TABLE guesses AS
SELECT site, md5('named:' || key_of(site, stated_item, former, name)) AS member, offer_key, since
FROM (
    SELECT *, unnest([key_of(parts[1], '', parts[3]), key_of(parts[1], parts[2], 'used')]) AS former
    FROM (SELECT *, string_split(qualifiers, chr(31)) AS parts FROM offer_keys WHERE kind = 'page')
);

-- The only pass over the ledger.
INSERT INTO own_entries
FROM entries WHERE member IN (SELECT member FROM offer_members UNION ALL SELECT member FROM guesses);

INSERT INTO offer_members
SELECT site, member, min(offer_key), min(since)
FROM guesses
SEMI JOIN own_entries USING (member)
ANTI JOIN offer_members USING (member)
ANTI JOIN (FROM offer_members SEMI JOIN own_entries USING (member)) known ON known.cluster = offer_key
GROUP BY site, member;
