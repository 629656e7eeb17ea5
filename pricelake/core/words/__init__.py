"""What shops write around a price and about stock, in one data file for each language.

Every language applies to every page, because the language that a page declares is unreliable.
`en.toml` explains the notation.
"""

from pricelake.core.words.kinds import kinds_in
from pricelake.core.words.lists import KINDS, LANGUAGES, ROLES, phrases
from pricelake.core.words.roles import roles_around, roles_within

__all__ = ["KINDS", "LANGUAGES", "ROLES", "kinds_in", "phrases", "roles_around", "roles_within"]
