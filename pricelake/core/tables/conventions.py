"""Cells such as 1.234 and 01/02/2024 read two ways. The rest of their column tells which."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pricelake.core.errors import PricelakeError

Value = TypeVar("Value")


@dataclass
class Convention(Generic[Value]):
    """One column's way of writing. It sees every cell before it reads any.

    A cell comes as its meanings: its value under each convention in which it is valid.
    """

    header: str
    of_locale: str | None
    shown: set[str] = field(default_factory=set)
    doubt: str | None = None

    def see(self, meanings: Mapping[str, Value], line: int, cell: object) -> None:
        if len(meanings) == 1:
            self.shown.update(meanings)
        elif self.doubt is None and len(set(meanings.values())) > 1:
            values = " or ".join(str(value) for value in meanings.values())
            self.doubt = f"line {line}: {cell!r:.60} in column {self.header!r} could be {values}"

    @property
    def _decided(self) -> str | None:
        return next(iter(self.shown)) if len(self.shown) == 1 else self.of_locale

    def possible(self, meanings: Mapping[str, Value]) -> list[Value]:
        """What the cell may mean, in a column that need not be settled."""
        decided = self._decided or ""
        return [meanings[decided]] if decided in meanings else list(meanings.values())

    def settle(self) -> None:
        if self.doubt and not self._decided:
            raise PricelakeError(
                f"{self.doubt}, and the rest of the column does not tell. Say how the file is "
                "written with --locale (such as en_US or de_DE), or `locale` in the site file."
            )

    def read(self, meanings: Mapping[str, Value]) -> Value | None:
        return meanings.get(self._decided or "", next(iter(meanings.values()), None))
