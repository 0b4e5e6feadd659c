"""Opening a text file or a workbook as sheets of rows."""

import difflib
import io
import re
import warnings
from contextlib import closing
from pathlib import Path

from tumble.errors import InputError, NotFoundError
from tumble.lab.reading.delimited import split_text
from tumble.lab.reading.numerals import Cell
from tumble.lab.reading.rows import Row, Sheet

_EXPORT = "Export the table as .xlsx, or as .csv or .txt in UTF-8."
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # after a byte-order mark; the last cannot fail


def read_sheets(path: Path, decimal: str | None) -> list[Sheet]:
    """By what the file holds, since programs and people give any of them the name .xls."""
    from bs4 import UnicodeDammit

    data = read_bytes(path)
    if not data.strip():
        raise InputError(f"{path} is empty. Export it again.")
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data, path)
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if len(re.findall(r"[\x00-\x08]", text)) > len(text) / 40 or re.match(r"\s*<[?!a-z]", text):
        raise InputError(f"{path} is not text with rows and columns. {_EXPORT}")
    return [split_text(text, str(path), decimal)]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        close = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*")], n=1)
        remedy = f"Did you mean {close[0]!r}?" if close else "Check the name and the folder."
        raise NotFoundError(f"{path}: no such file. {remedy}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path} cannot be read ({reason}). Name a readable file.") from None


def _read_workbook(data: bytes, path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles and charts, never values
            with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
                for page in book.worksheets:
                    page.reset_dimensions()  # some programs state too small a size
                    values = enumerate(page.iter_rows(values_only=True), 1)
                    rows = [Row(number, [_cell(value) for value in row]) for number, row in values]
                    sheets.append(Sheet(rows, name=page.title))
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"{path} is not a readable workbook ({error}). {_EXPORT}") from error
    return sheets


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return "" if value is None else str(value).strip().removesuffix(" 00:00:00")
