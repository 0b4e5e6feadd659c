"""A table of numbers under its headings. Knows nothing of tracks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tumble._checks import Floats, show
from tumble.errors import InputError
from tumble.lab.reading.headings import Heading
from tumble.lab.reading.numerals import Cell, NumeralError, Numerals, decimal_marks
from tumble.lab.reading.rows import Row


@dataclass(frozen=True)
class Table:
    where: str
    """The file and sheet, as messages name them."""
    sheet: str
    title: str
    notes: list[Row]
    """The rows above the numbers, other than the header and its units."""
    headings: list[Heading]
    """One for each column; all blank if there is no header."""
    header_row: int | None
    rows: list[Row]
    """From the first row of numbers to the last, with the empty rows and remarks between them."""
    decimal: str | None

    @cached_property
    def records(self) -> list[Row]:
        """The rows that are neither empty nor comments."""
        return [row for row in self.rows if row.filled and not row.comment]

    @cached_property
    def used_columns(self) -> list[int]:
        return [i for i in range(len(self.headings)) if any(row[i] != "" for row in self.records)]

    def column_name(self, column: int) -> str:
        """As a message names it."""
        text = self.headings[column].text
        return f"column {text!r}" if text else f"column {column} (counting from 0)"

    def numbers(self, column: int, rows: Sequence[Row] | None = None) -> Floats:
        """A column's values in `rows`, or in all records. NaN where a cell has no value."""
        rows = self.records if rows is None else rows
        cells = [row[column] for row in rows]
        numerals = Numerals(cells, self._decimal_marks, self.decimal)
        values = dict.fromkeys(cells, 0.0)  # a grid has few different ones
        for cell in values:
            try:
                values[cell] = numerals.read(cell)
            except NumeralError as fault:
                problem = f"{show(cell)} in {self.column_name(column)} {fault}"
                raise self.error(rows[cells.index(cell)].number, problem) from None
        return np.array([values[cell] for cell in cells])

    def numbers_or_text(self, column: int) -> list[Cell]:
        """Like `numbers`, but a cell that is not one sure number stays as it is written."""
        cells = [row[column] for row in self.records]
        numerals = Numerals(cells, self._decimal_marks, self.decimal)
        for i, cell in enumerate(cells):
            with suppress(NumeralError):
                cells[i] = numerals.read(cell)
        return cells

    def refuse_totals(self, values: Floats, rows: Sequence[Row]) -> None:
        """A last row that sums the others is no sample. `values` has a row for each of `rows`."""
        last, sums = values[-1], np.nansum(values[:-1], axis=0)
        sums_up = len(rows) > 5 and np.sum(np.isclose(last, sums, 1e-4, 0) & (sums != 0)) > 1
        labelled = (row for row in rows if row.is_summary)
        if sums_up or (len(rows) > 1 and rows[-1].is_summary and next(labelled) is rows[-1]):
            raise self.error(rows[-1].number, "this row sums up the ones above it. Delete it.")

    def error(self, row: int | None, message: str) -> InputError:
        place = self.where if row is None else f"{self.where}, row {row}"
        return InputError(f"{place}: {message}")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(cell for row in self.records for cell in row.filled)
