-- depends_on: marts/exchange_rates, sql/own/conversions, view_decimals, view_rules
CREATE TABLE work.stores AS SELECT site, shop_of(site) AS shop FROM unnest(map_keys(getvariable('shops'))) AS listed (site);

-- What the scripts of products may read besides the variables and sql/inputs/by_product. A change
-- to any of it touches every product.
CREATE TABLE inputs.exchange_rates AS FROM exchange_rates;
CREATE TABLE inputs.day_rates AS FROM day_rates;
CREATE TABLE inputs.site_terms AS FROM site_terms;
CREATE TABLE inputs.shipping_rules AS FROM shipping_rules;
CREATE TABLE inputs.tax_bases AS FROM tax_bases;
CREATE TABLE inputs.currency_decimals AS FROM currency_decimals;
CREATE TABLE inputs.category_renames AS FROM category_renames;
CREATE TABLE inputs.pricing_rules AS FROM pricing_rules;
CREATE TABLE inputs.rule_conditions AS FROM rule_conditions;
CREATE TABLE inputs.watched_words AS SELECT target FROM watches WHERE kind = 'words';
CREATE TABLE inputs.work.conversions AS FROM work.conversions;
CREATE TABLE inputs.work.stores AS FROM work.stores;

-- Only those of the brands that rules name, or each new brand would touch every product.
CREATE TABLE inputs.brand_spellings AS
WITH named AS (SELECT code_of(value) AS key FROM rule_conditions WHERE field = 'brand'),

ruled AS (FROM named UNION SELECT code_of(brand) FROM brand_spellings WHERE spelling IN (FROM named))

FROM brand_spellings WHERE spelling IN (FROM named) OR code_of(brand) IN (FROM ruled);
