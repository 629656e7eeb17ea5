"""Match: offers -> products with stable ids.

An offer is scored once, when it is new or changed, and the scores join the ledger. Every build,
full or not, makes its products from the ledger's scores, so both kinds give the same.

`match` finds what is new. If that is no more than a part, it does all the rest too, and the other
steps here have no parts. `scoring` is imported only where it has work, as that takes a while.
"""

import hashlib
import logging
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from pricelake.lake import match_decisions
from pricelake.transforms import ledger
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.matching import barcodes, products
from pricelake.transforms.matching.clusters import DOUBTFUL
from pricelake.transforms.matching.memo import Memo, with_digest
from pricelake.transforms.matching.products import PAIR
from pricelake.transforms.matching.tokens import TOKENS, brand_letters, tokens
from pricelake.transforms.matching.tracked import tie_tracked_urls
from pricelake.transforms.plan import MOST_PARTS
from pricelake.transforms.workspace import Row, Workspace, texts

logger = logging.getLogger(__name__)

_CONFIRM: match_decisions.Action = "confirm"
_OFFERS = pa.schema({"offer_id": pa.int64()})
_MEASURES = ("score", "blind_score", "odds", "likeness", "code", "price_ratio", "lead")
_SCORES = pa.schema([*PAIR, *((name, pa.float32()) for name in _MEASURES)])
_ENTRIES = pa.schema([*_SCORES, *texts("signature", "build_id")])
_DECISIONS = pa.schema([*PAIR, ("action", pa.string()), ("place", pa.int64())])
_WORDINGS = Memo(
    "wordings",
    with_digest(
        *texts("title", "brand", "mpn", "variant", "unit", "contents", "signature"),
        *texts("mpn_code", "variant_code", "opening"),
        ("brand_length", pa.int64()),
        *((name, pa.bool_()) for name in ("is_quoted", "is_in_full")),
    ),
)
_UNWORDED = "SELECT offer_id, digest FROM offers ANTI JOIN wordings USING (digest)"
_DEALT = ("dealt_pairs", "dealt_shops", "word_uses", "term_counts")
_NO_ITEMS = "CREATE TABLE items (offer_id BIGINT, is_new BOOLEAN, item_id BIGINT)"
_PAIR_PARTS = "SELECT DISTINCT part FROM dealt_shops ORDER BY part"


def offer_parts(files: BuildFiles) -> int:
    """Of `tokenise` and `find_candidates`."""
    return files.rows("steps/offer_parts")


def pair_parts(files: BuildFiles) -> int:
    return files.rows("steps/pair_parts")


def one_if_in_parts(files: BuildFiles) -> int:
    return min(offer_parts(files), 1)


def match(work: Workspace) -> None:
    _read_offers(work)
    if not work.count("new_offers"):
        TOKENS.carry_over(work)
        work.db.execute(_NO_ITEMS)
        _make_products(work, [])
        return
    from pricelake.transforms.matching import scoring

    list_items(work)
    TOKENS.carry_over(work, "offers_to_score")
    work.run("sql/matching/untokenised")
    size = work.plan.part_offers
    parts = math.ceil(max(work.count("untokenised"), work.count("new_offers")) / size)
    if parts > 1:
        for table in ("untokenised", "offers_to_score", "known_pairs"):
            work.save(table)
        work.save("offer_parts", f"FROM range({min(parts, MOST_PARTS)})")
        return
    _tokenise(work)
    scoring.find_candidates(work, size)
    scoring.deal_pairs(work, size)
    _make_products(work, (scoring.score(work, part) for (part,) in list(work.rows(_PAIR_PARTS))))


def tokenise(work: Workspace) -> None:
    work.load("untokenised")
    _tokenise(work)


def find_candidates(work: Workspace) -> None:
    from pricelake.transforms.matching import scoring

    _load(work)
    scoring.find_candidates(work, work.plan.part_offers)
    work.save(f"candidates/{work.part}", "FROM candidates")


def deal_pairs(work: Workspace) -> None:
    from pricelake.transforms.matching import scoring

    _load(work, "candidates", "known_pairs")
    scoring.deal_pairs(work, work.plan.part_offers)
    for table in _DEALT:
        work.save(table)
    work.save("pair_parts", _PAIR_PARTS)


def score_pairs(work: Workspace) -> None:
    from pricelake.transforms.matching import scoring

    _load(work, *_DEALT)
    _gather(work, [scoring.score(work, work.part)])
    work.save(f"part_scores/{work.part}", "FROM part_scores")


def cluster(work: Workspace) -> None:
    """Reading the offers again costs less than handing them on would."""
    _read_offers(work)
    work.run("sql/matching/items", doubtful=str(DOUBTFUL))
    _make_products(work, [])


def list_items(work: Workspace) -> None:
    """Make `items`, `offers_to_score` and `known_pairs`."""
    work.run("sql/matching/items", doubtful=str(DOUBTFUL))
    brands = texts("brand", "letters")
    work.map_rows("brand_letters", "FROM brands_to_spell", lambda b: (b, brand_letters(b)), brands)
    work.run("sql/matching/offers_to_score")


def _read_offers(work: Workspace) -> None:
    """Make `titles`, `new_offers`, `old_scores` and `decided_links`."""
    work.share_memory()
    work.load("offer_states", "offer_aliases")
    work.view("scored", [k for k in work.plan.ledger if k.startswith("ledger/match/")], _ENTRIES)
    work.run("sql/matching/offers")
    _WORDINGS.carry_over(work, "offers")
    work.db.sql(_UNWORDED).create("unworded")
    if work.count("unworded"):
        # A release with a new model scores every offer again.
        model = hashlib.sha256(Path(__file__).with_name("model.json").read_bytes()).hexdigest()
        work.run("sql/matching/wordings", rules=model[:16])
        _WORDINGS.add(work, "new_wordings")
    work.run("sql/matching/titles")
    barcodes.keep_trusted(work)
    work.run("sql/matching/changes")
    work.view_rows("user_decisions", _user_decisions(work), _DECISIONS)
    work.run("sql/matching/decisions")


def _load(work: Workspace, *tables: str) -> None:
    work.share_memory()
    work.load("offers_to_score", *tables)
    TOKENS.load(work)


def _tokenise(work: Workspace) -> None:
    size = math.ceil(work.count("untokenised") / work.parts)
    rows = f"SELECT * EXCLUDE (place) FROM untokenised WHERE place >= {work.part * size}"
    work.map_rows(
        "new_tokens", f"{rows} AND place < {(work.part + 1) * size}", tokens, TOKENS.schema
    )
    TOKENS.add(work, "new_tokens")
    work.db.unregister("new_tokens")


def _gather(work: Workspace, scores: Iterable[pa.Table | None]) -> None:
    """Make `part_scores`. Each of `scores` is of the part whose views are there when it comes."""
    empty = work.db.from_arrow(_SCORES.empty_table())
    empty.project("*, 1::TINYINT AS copies").create("part_scores")
    for found in filter(None, scores):
        work.db.register("found_scores", found)
        work.run("sql/matching/gather")
        work.db.unregister("found_scores")


def _make_products(work: Workspace, scores: Iterable[pa.Table | None]) -> None:
    if pair_parts(work.files):
        work.load("part_scores")
    else:
        _gather(work, scores)
    work.run("sql/matching/scores", build_id=work.plan.build_id)
    work.save("match", "FROM new_match_entries", folder="entries")
    products.link_offers(work)
    products.cluster_offers(work)
    work.save("match_outcomes")

    removed = match_decisions.removals(work.lake, work.plan.match_decisions, _merged(work)).values()
    work.view_rows("removed_offers", ((one.offer_id,) for one in removed), _OFFERS)
    work.run("sql/product_members")
    ledger.view_entries(work, "product")
    ledger.assign_ids(work, "product")
    members = "FROM product_members JOIN cluster_ids USING (cluster) ORDER BY offer_id"
    work.save("offer_products", f"SELECT member::BIGINT AS offer_id, id AS product_id {members}")
    work.save("product_aliases", "FROM retired_ids ORDER BY old_id")
    ledger.save_entries(work, "product")
    logger.info(
        "%d offers are %d products; %d were new to matching",
        *(work.count(table) for table in ("titles", "cluster_ids", "new_offers")),
    )


def _merged(work: Workspace) -> dict[int, int]:
    """Only decisions need it."""
    return dict(
        work.rows("SELECT old_id, id FROM offer_aliases") if work.plan.match_decisions else ()
    )


def _user_decisions(work: Workspace) -> Iterator[Row]:
    decided = match_decisions.in_force(work.lake, work.plan.match_decisions, _merged(work))
    # The list of tracked URLs counts as the oldest decisions, so that `match split` overrules it.
    tied = (pair for pair in tie_tracked_urls(work) if pair not in decided)
    decided = dict.fromkeys(tied, _CONFIRM) | decided
    return ((*pair, action, place) for place, (pair, action) in enumerate(decided.items()))
