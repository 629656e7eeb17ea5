-- The history before any crawl. Times are in days since 1970.

-- One row a page, in order of key.
CREATE TABLE no_pages (
    key TEXT, url TEXT,
    met_at DOUBLE,
    -- Its last answer. NULL if it is known only from a card.
    outcome TEXT, fetched_at DOUBLE,
    -- The key that it redirects to, and the keys of a listing's next pages.
    target TEXT, onward TEXT[],
    -- The stored reply that a 304 would stand for, and when the shop last sent the body.
    reply_id TEXT, etag TEXT, last_modified TEXT, downloaded_at DOUBLE,
    -- A product or listing has been found by it.
    leads BOOLEAN,
    -- What the URLs of one product share. NULL if it has shown no offer.
    item UBIGINT,
    -- How many offers the page itself gave, and a hash of them.
    offers INTEGER, digest UBIGINT,
    -- Whether its card told the same. NULL until both have been read in one crawl.
    agrees BOOLEAN,
    price DECIMAL(18, 4), price_max DECIMAL(18, 4), availability TEXT, priced_at DOUBLE,
    -- The page's own currency. Digests of its name, and then of its cards' names when it was read.
    currency TEXT, titles BIGINT[],
    -- A hash of its category, or else of the first listing that showed it.
    shelf UBIGINT,
    -- As in change_rates.py.
    cohort BIGINT, asked_at DOUBLE, missed DOUBLE, changes DOUBLE, watched DOUBLE,
    recent_changes DOUBLE, recent_watched DOUBLE, surge DOUBLE
);

-- The cards of each listing as it was last read. `prices`: the card can stand for its page.
CREATE TABLE no_cards (listing TEXT, key TEXT, prices BOOLEAN, seen_at DOUBLE);
