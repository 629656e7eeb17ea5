"""Barcodes, as checked GTIN-14 text."""

from stdnum import ean


def gtin14(text: str | None) -> str | None:
    """A GTIN-8, -12, -13 or -14 padded to 14 digits; None if it is not a valid one."""
    digits = ean.compact(text) if text and len(text) <= 100 else ""
    if len(digits) == 11:  # A UPC whose leading zero a spreadsheet dropped.
        digits = "0" + digits
    if not digits.strip("0") or not ean.is_valid(digits):
        return None
    return str(digits.zfill(14))
