"""Products whose URLs differ only by a number, such as ?id=1 and ?id=2."""

import math
import re
from dataclasses import dataclass

NUMBERED = re.compile(r"^(https?://[^/]*/(?:.*[^0-9])?)([0-9]{1,9})([^0-9]*)$")
MIN_MEMBERS = 8
MIN_DENSITY = 0.5
MIN_MISSES = 3


@dataclass
class Series:
    prefix: str
    suffix: str
    width: int
    members: int
    lowest: int
    highest: int

    @property
    def density(self) -> float:
        return self.members / (self.highest - self.lowest + 1)

    @property
    def is_countable(self) -> bool:
        return self.members >= MIN_MEMBERS and self.density >= MIN_DENSITY

    @property
    def patience(self) -> int:
        """The run of misses that would come by chance, within the series, once in a hundred."""
        return max(MIN_MISSES, math.ceil(math.log(0.01, max(1 - self.density, 0.01))))

    def url(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.width}}{self.suffix}"

    def add(self, digits: str) -> None:
        self.members += 1
        self.width = min(self.width, len(digits))
        self.lowest, self.highest = min(self.lowest, int(digits)), max(self.highest, int(digits))
