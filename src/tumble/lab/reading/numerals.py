"""Numbers as people write them: either decimal mark, thousands marks, and signs for "no value"."""

import math
import re
from collections.abc import Iterable, Sequence

Cell = str | float
"""Stripped text, or a workbook's number."""

_PLAIN = re.compile(r"[+-]?(?:\d+(?:[.,]\d+|\.)?|[.,]\d+)(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_WITH_UNIT = re.compile(rf"{_PLAIN.pattern} ?[a-zµ°%/]{{1,3}}")
_TYPOGRAPHY = str.maketrans("−–－⁻．，’\xa0\u202f\u2009⁰¹²³⁴⁵⁶⁷⁸⁹", "----.,'   0123456789")
_TIMES_TEN = re.compile(r" ?[×x·*] ?10(?:\^|(?=[⁻⁰¹²³⁴-⁹]))")  # Java's exponent in Sweden
_MISSING = {"", "-", "--", "–", "—", "nan", "na", "n/a", "#n/a", "null", "none", "epäluku", "¤¤¤"}


class NumeralError(Exception):
    """Why a cell is not one sure number, and the remedy."""


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in _MISSING


def looks_numeric(cell: Cell) -> bool:
    """Whether the writer meant a number, even one that `Numerals.read` will refuse."""
    if not isinstance(cell, str):
        return True
    text = _typed(cell)
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text) or _WITH_UNIT.fullmatch(text))


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that these cells show, beyond doubt, to be decimal."""
    texts = list(_texts(cells))
    return {mark for mark in ".," if any(mark in t and _is_decimal(mark, t) for t in texts)}


def _is_decimal(mark: str, text: str) -> bool:
    # Some programs write zero as 0.000 whatever the locale.
    if not text.strip("+-0.,eE") or _EITHER.fullmatch(text):
        return False
    grouped = _GROUPED.fullmatch(text)
    return mark != grouped[1] if grouped else bool(_PLAIN.fullmatch(text))


def _texts(cells: Iterable[Cell]) -> Iterable[str]:
    return (_typed(cell) for cell in cells if isinstance(cell, str))


def _typed(text: str) -> str:
    """With the signs of a plain keyboard."""
    if text.isascii() and "^" not in text:
        return text
    return _TIMES_TEN.sub("e", text).translate(_TYPOGRAPHY)


class Numerals:
    """Reads the cells of one column. The column settles what 1,234 means, or else its table."""

    def __init__(self, column: Sequence[Cell], table_marks: set[str], decimal: str | None) -> None:
        self._stated = decimal
        self._marks = {decimal} if decimal else decimal_marks(column) or table_marks
        # With no other clue a point is decimal, except in a column such as 987, 1.012.
        if not self._marks and not any(re.fullmatch(r"-?\d{3}", text) for text in _texts(column)):
            self._marks = {"."}

    def read(self, cell: Cell) -> float:
        """The cell's value, or NaN if it has none."""
        if is_missing(cell):
            return math.nan
        value = self._parse(_typed(cell)) if isinstance(cell, str) else cell
        if not math.isfinite(value):
            raise NumeralError("is not finite. Correct it, or leave the cell empty.")
        return value

    def _parse(self, text: str) -> float:
        either = _EITHER.fullmatch(text)
        if either and self._marks != {either[1]}:
            mark, other = either[1], "." if either[1] == "," else ","
            whole = text.replace(mark, "")
            if self._stated:
                return float(whole)
            raise NumeralError(
                f"may mean {text.replace(',', '.')} or {whole}. "
                f'Pass decimal="{mark}" for the first, or decimal="{other}" for the second.'
            )
        if _PLAIN.fullmatch(text):
            return float(text.replace(",", "."))
        if grouped := _GROUPED.fullmatch(text):
            if grouped[1] in self._marks:
                raise NumeralError(
                    f"groups thousands with {grouped[1]!r}, the decimal mark of this table. "
                    "A spreadsheet may have damaged it: export the numbers again."
                )
            return float(text.replace(grouped[1], "").replace(",", "."))
        if _WITH_UNIT.fullmatch(text):
            raise NumeralError(
                "has letters after the number. Keep the number alone, and put a unit in the header."
            )
        raise NumeralError("is not a number. Write one such as -1.5, or leave the cell empty.")
