"""The check digits of many barcodes at once. barcodes.py reads any that this does not pass."""

import numpy as np
from numpy.typing import NDArray


def are_gtins(numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each number, padded to 14 digits, is a valid GTIN."""
    total, rest = np.zeros_like(numbers), numbers
    for weight in (1, 3) * 7:
        rest, digit = np.divmod(rest, 10)
        total += weight * digit
    found: NDArray[np.bool_] = (total % 10 == 0) & (numbers > 0)
    return found
