"""Finding the tables in a file, among its titles, notes and repeated headers."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tumble._checks import show
from tumble._files import FilePath, as_path
from tumble.errors import InputError
from tumble.lab.reading.headings import Heading, is_unit, parse_heading
from tumble.lab.reading.numerals import is_missing, looks_numeric
from tumble.lab.reading.rows import Row, Sheet
from tumble.lab.reading.sheets import read_sheets
from tumble.lab.reading.table import Table


class _Block(NamedTuple):
    """Rows of data, and the rows of words above them."""

    above: list[Row]
    data: list[Row]


class _Header(NamedTuple):
    names: Row
    units: Row
    groups: Row


_NO_ROW = Row(0, [])


def read_tables(path: FilePath, *, decimal: str | None = None) -> list[Table]:
    """Every table of a text file or workbook; at least one. A new header starts a new table."""
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal is {show(decimal)}. Give "." or ",".')
    path = as_path(path)
    tables = [
        table
        for sheet in read_sheets(path, decimal)
        for table in _tables(
            sheet, f"{path}, sheet {sheet.name!r}" if sheet.name else str(path), decimal
        )
    ]
    if not tables:
        raise InputError(
            f"{path} has no rows of numbers. Give a table with one number in each cell, "
            "or with tabs, semicolons, commas or spaces between the numbers."
        )
    return tables


def _tables(sheet: Sheet, where: str, decimal: str | None) -> Iterator[Table]:
    found: list[tuple[_Header | None, _Block]] = []
    for block in _blocks(sheet.rows):
        header = _find_header(block)
        if header and header.names.comment and found:
            # Among the numbers, a comment is a header only if it repeats the one before.
            previous = found[-1][0]
            header = header if previous and previous.names.cells == header.names.cells else None
        if header or not found:
            found.append((header, block))
        else:
            found[-1][1].data.extend(block.above + block.data)
    for header, (above, body) in found:
        rows = _without_summary(body)
        width = max(len(row.cells) for row in [*rows, header.names if header else _NO_ROW])
        notes = [row for row in above if row.filled and row not in (header or ())[:2]]
        table = Table(
            where=where,
            sheet=sheet.name,
            title=next((row.label for row in reversed(notes) if row.label), ""),
            notes=notes,
            headings=_headings(header, width) if header else [Heading()] * width,
            header_row=header.names.number if header else None,
            rows=rows,
            decimal=decimal,
        )
        if sheet.separator:
            _check_widths(table, header, sheet.separator)
        yield table


def _blocks(rows: list[Row]) -> list[_Block]:
    """Words after the last number are a footer, and belong to no block."""
    blocks: list[_Block] = []
    above: list[Row] = []
    for row in rows:
        if not row.is_data:
            above.append(row)
        elif above or not blocks:
            blocks.append(_Block(above, [row]))
            above = []
        else:
            blocks[-1].data.append(row)
    # Details such as "fps, 30" are part of the words above the header that follows them.
    for i in reversed(range(len(blocks) - 1)):
        if _is_details(blocks[i]) and _find_header(blocks[i + 1]):
            details = blocks.pop(i)
            blocks[i].above[:0] = details.above + details.data
    # Text that touches the table, with a cell for each of its columns, is its last, faulty row.
    if blocks and above and not above[0].comment:
        last = blocks[-1].data
        if len(above[0].filled) >= len(last[-1].filled):
            last.append(above[0])
    return blocks


def _without_summary(rows: list[Row]) -> list[Row]:
    """Leave out last rows that each begin with a word of their own, if they are set apart."""
    data = [row for row in rows if row.is_data]
    first = next((row for row in data if row.key), data[0])
    last = max((row.number for row in data if row.number < first.number), default=0)
    above = [row for row in rows if row.number <= last]
    keys = [row.key for row in data if row.number >= first.number]
    is_apart = above and (first.is_summary or not rows[len(above)].filled)
    return above if is_apart and all(keys) and len(set(keys)) == len(keys) else rows


def _is_details(block: _Block) -> bool:
    if any(looks_numeric(row.filled[0]) or is_missing(row.filled[0]) for row in block.data):
        return False
    if all(sum(map(looks_numeric, row.filled)) == 1 for row in block.data):
        return True
    header, width = _find_header(block), max(len(row.filled) for row in block.data)
    keys = [row.filled[0] for row in block.data]
    return len(set(keys)) == len(keys) and (not header or len(header.names.filled) < width)


def _find_header(block: _Block) -> _Header | None:
    width = max(len(row.filled) for row in block.data)

    def names_columns(row: Row) -> bool:
        if row.comment:
            return len(row.filled) == width and not any(map(looks_numeric, row.filled))
        return not row.is_data and len(row.filled) >= min(width, 2)

    wide = [row for row in block.above if names_columns(row)]
    below = (row for row in reversed(block.above) if wide and row.number > wide[0].number)
    units = next(filter(_gives_units, below), _NO_ROW)
    wide = [row for row in wide if row is not units]
    # A comment is the header only where there is no other, as NumPy writes it.
    wide = [row for row in wide if not row.comment] or wide
    if not wide or len(set(wide[-1].filled)) == 1 < width:
        return None
    names = wide[-1]
    over = next((row for row in block.above if row.number == names.number - 1), _NO_ROW)
    is_title = over.is_data or over.filled == [over[0]]
    return _Header(
        names, units if units.number > names.number else _NO_ROW, _NO_ROW if is_title else over
    )


def _gives_units(row: Row) -> bool:
    stated = [str(cell) for cell in row.cells if not is_missing(cell)]
    return not row.is_data and ("-" in row.cells or 2 * sum(map(is_unit, stated)) > len(stated))


def _headings(header: _Header, width: int) -> list[Heading]:
    headings, group = [], ""
    for column in range(width):
        name, unit, over = (str(row[column]) for row in header)
        group = over or group  # a merged cell is stored in its first column only
        if not name and len(header.groups.filled) > 1:
            name = over
        headings.append(parse_heading(name, "" if is_missing(unit) else unit, group))
    return headings


def _check_widths(table: Table, header: _Header | None, separator: str) -> None:
    """Refuse a row whose cells may have slid into the wrong columns."""
    rows = [row for row in table.records if row.is_data]
    if header:
        width = len(header.names.cells)
        named = max(i for i, heading in enumerate(table.headings) if heading.text) + 1
    else:
        [(width, _)] = Counter(len(row.cells) for row in rows).most_common(1)
        [(named, _)] = Counter(len(row.filled) for row in rows).most_common(1)
    for row in rows:
        if len(row.cells) > width and any(map(looks_numeric, row.cells[named:])):
            remedy = "Give each column one name and each row one cell in it."
            if separator == ",":
                remedy = (
                    "If the commas are decimal marks, separate the columns with semicolons, "
                    'or pass decimal="," for a single column.'
                )
        elif separator == " " and 1 < len(row.cells) < width:
            remedy = "Spaces do not show which are missing: write nan in each empty cell."
        else:
            continue
        raise table.error(
            row.number,
            f"{len(row.cells)} cells, where {'the header has' if header else 'most rows have'} "
            f"{width}. {remedy}",
        )
