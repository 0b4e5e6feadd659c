"""What text files and workbooks have in common."""

import re
from dataclasses import dataclass
from functools import cached_property

from tumble.lab.reading.numerals import Cell, is_missing, looks_numeric

_SUMMARY = re.compile(
    r"(grand )?totals?|sum(me?|a)?|somme|gesamt|mean|average|avg|mittelwert|moyenne|promedio",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    number: int
    """As an editor or a spreadsheet shows it, from 1."""
    cells: list[Cell]
    comment: bool = False

    def __getitem__(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @cached_property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @cached_property
    def is_data(self) -> bool:
        """Whether it holds a number, or nothing but signs for "no value"."""
        if self.comment or not self.filled:
            return False
        return any(map(looks_numeric, self.filled)) or all(map(is_missing, self.filled))

    @property
    def key(self) -> str:
        """The word that a row begins with, such as Mean."""
        first = str(self.filled[0])
        return first if first[0].isalpha() and not is_missing(first) else ""

    @property
    def is_summary(self) -> bool:
        return any(_SUMMARY.fullmatch(str(cell).rstrip(" :")) for cell in self.filled)

    @property
    def label(self) -> str:
        """The words of a comment, or of a row with one cell of text."""
        if self.comment or (len(self.filled) == 1 and not self.is_data):
            return " ".join(map(str, self.filled))
        return ""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    name: str = ""
    """Empty for a text file."""
    separator: str = ""
    """Empty for a workbook."""
