CREATE TABLE id_aliases AS
SELECT 'offer' AS kind, old_id, id FROM offer_aliases
UNION ALL
SELECT 'product' AS kind, old_id, id FROM product_aliases
ORDER BY kind, old_id;

COMMENT ON TABLE id_aliases IS 'One row per id that was merged into another.';
COMMENT ON COLUMN id_aliases.kind IS 'Whether it names an offer or a product.';
COMMENT ON COLUMN id_aliases.old_id IS 'The retired id.';
COMMENT ON COLUMN id_aliases.id IS 'The id that replaces it.';
