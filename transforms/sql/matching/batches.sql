-- Deals the groups that a memo lacks into batches of about one size. No group is cut.
CREATE OR REPLACE TABLE batches AS
SELECT *, (sum(size) OVER (ORDER BY digest) - size) // $size AS batch
FROM $groups
ANTI JOIN $memo USING (digest);

CREATE OR REPLACE TABLE worked_out AS FROM $memo LIMIT 0;
