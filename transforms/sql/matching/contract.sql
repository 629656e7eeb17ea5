-- One round of randomised contraction: each node gives way to the first of itself and its neighbours, in
-- an order that differs from round to round.
CREATE OR REPLACE TABLE successors AS
SELECT node, arg_min(other, hash(hash(other, $turn))) AS successor
FROM (SELECT unnest([node, other, node, other]) AS node, unnest([other, node, node, other]) AS other FROM open_edges)
GROUP BY node;

CREATE OR REPLACE TABLE open_edges AS
SELECT DISTINCT a.successor AS node, b.successor AS other
FROM open_edges e
JOIN successors a USING (node)
JOIN successors b ON b.node = e.other
WHERE a.successor <> b.successor;

UPDATE components c SET component = successor FROM successors s WHERE s.node = c.component;
INSERT INTO components FROM successors WHERE $turn = 0;
