-- Gives stable ids to clusters: to offers, whose members are their names, or to products, whose
-- members are offers. Reads `members (member, cluster, since)` and `entries (member, id, build_id)`.
CREATE TABLE current_ids AS
SELECT member, arg_max(id, build_id) AS id FROM entries SEMI JOIN members USING (member) GROUP BY member;

CREATE TABLE cluster_ids AS
-- In a split, the larger part keeps the id.
WITH inherited_ids AS (
    SELECT m.cluster, h.id
    FROM members m
    JOIN current_ids h USING (member)
    GROUP BY m.cluster, h.id
    QUALIFY row_number() OVER (PARTITION BY h.id ORDER BY count(*) DESC, min(m.since), m.cluster) = 1
),

-- In a merge, the older id survives.
clusters AS (
    SELECT cluster, min(id) AS id, min(since) AS since
    FROM members
    LEFT JOIN inherited_ids USING (cluster)
    GROUP BY cluster
)

-- The parts of a step take turns at the new ids, so that none has to wait for another.
SELECT
    cluster,
    coalesce(
        id,
        $last_id + 1 + $part
        + $parts * (row_number() OVER (PARTITION BY id IS NULL ORDER BY since, cluster) - 1)
    ) AS id
FROM clusters;

CREATE TABLE new_entries AS
SELECT m.member, c.id
FROM members m
JOIN cluster_ids c USING (cluster)
ANTI JOIN current_ids h ON h.member = m.member AND h.id = c.id;

-- An id that is no longer in use resolves to where most of its members went.
CREATE TABLE retired_ids AS
SELECT e.id AS old_id, c.id
FROM entries e
JOIN members m USING (member)
JOIN cluster_ids c USING (cluster)
WHERE e.id NOT IN (SELECT id FROM cluster_ids)
GROUP BY e.id, c.id
QUALIFY row_number() OVER (PARTITION BY e.id ORDER BY count(DISTINCT member) DESC, c.id) = 1;
