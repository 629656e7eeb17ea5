"""Each site's language: that of its `locale`, or else the one that its offers are written in."""

import re
from collections.abc import Iterable
from functools import cache

import pyarrow as pa
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import STEMMERS
from pricelake.core.words import LANGUAGES
from pricelake.transforms.workspace import Workspace, texts

_SAMPLE = 300
_FEWEST_LETTERS = 20
_FEWEST_TITLES = 5
_SURE = 0.5
_OTHERS = ("bn", "is", "ka", "kk", "km", "lo", "lv", "mk", "ms", "my", "sq", "ur")
"""With no stemmer or word list. Dialects are left out, as they would split the vote."""
_SITES_AT_ONCE = 200
_TOLD = pa.schema([*texts("site", "locale"), ("sample", pa.uint64()), *texts("language")])
# Many titles are all brand and model, so descriptions count too.
_TEXTS = """
    FROM (
        SELECT site, concat_ws(' ', left(name, 200), left(description, 100)) AS text
        FROM offer_states WHERE status = 'listed'
    )"""


def find_languages(work: Workspace) -> None:
    """See `site_languages`. A site is told again only if its sample or its locale has changed."""
    work.load_base("site_languages", schema=_TOLD)
    told = {row[:3]: row[3] for row in work.rows("FROM base_site_languages")}
    locales = work.plan.locales
    unchanged = set(work.plan.base.unchanged if work.plan.base else ())
    digests = dict.fromkeys(locales)
    digests |= {site: sample for site, _, sample in told if sample and site in unchanged}
    others = {batch.manifest.site for batch in work.plan.published} - unchanged
    digests |= work.rows(_by_site(f"hash(min(hash(text), {_SAMPLE}))", others))
    asked = {site: (site, locales.get(site), digests[site]) for site in sorted(digests)}
    changed = [site for site, key in asked.items() if key not in told]
    for start in range(0, len(changed), _SITES_AT_ONCE):
        for site, sample in _samples(work, changed[start : start + _SITES_AT_ONCE]).items():
            told[asked[site]] = language_of_site(sample, locales.get(site))
    work.view_rows("site_languages", ((*key, told[key]) for key in asked.values()), _TOLD)
    work.save("site_languages")


def _samples(work: Workspace, sites: list[str]) -> dict[str, list[str]]:
    samples = work.rows(_by_site(f"min_by(text, (hash(text), text), {_SAMPLE})", sites))
    return {site: [] for site in sites} | dict(samples)


def _by_site(aggregate: str, sites: Iterable[str]) -> str:
    names = ", ".join(map(sql_literal, sites)) or "NULL"
    return f"SELECT site, {aggregate} {_TEXTS} WHERE site IN ({names}) GROUP BY site"


def language_of_site(sample: list[str], locale: str | None) -> str | None:
    """Themes declare English everywhere, so it yields to a language that most offers are in."""
    if not locale:
        return language_of(sample)
    stated = locale.partition("_")[0]
    if stated != "en" or len(sample) < _FEWEST_TITLES:
        return stated
    told = language_of(sample)
    if told in (None, stated):
        return stated
    agreeing = sum(_identifier().classify(text.lower())[0] == told for text in sample)
    return told if 2 * agreeing > len(sample) else stated


def language_of(sample: list[str]) -> str | None:
    """A word counts once, or a shop's own brand would outvote the rest."""
    words = dict.fromkeys(" ".join(sample).lower().split())
    text = " ".join(word for word in words if not (word.isascii() and re.search(r"\d", word)))
    if len(text) < _FEWEST_LETTERS:
        return None
    language, probability = _identifier().classify(text)
    return str(language) if probability > _SURE else None


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages({*STEMMERS, *LANGUAGES, *_OTHERS} & set(identifier.labels))
    return identifier
