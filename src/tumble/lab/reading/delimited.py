"""Splitting text into rows of cells, whatever separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from tumble.errors import InputError
from tumble.lab.reading.numerals import looks_numeric
from tumble.lab.reading.rows import Row, Sheet

_SEPARATORS = "\t;|, "  # the first wins a tie
_SAMPLED_LINES = 200
# "#DIV/0!", "#N/A", "###" and "#" are a spreadsheet's cells, not comments.
_COMMENT = re.compile(r" *(?:#(?![A-Z/0]+[!?]|N/A|#+\t|#*[,;])#*|//|%)\s*")
# A spreadsheet that took each row for one cell saves it so.
_QUOTED_ROW = re.compile(r'"((?:[^"]|"")*)"[,;\t ]*')
# Excel's hint, a Markdown fence, and the rule under a typed header.
_DECORATION = re.compile(r'"?sep=.?"?|```.*|[\s|:+]*[-=]{3}[-=\s|:+]*')
# A unit in brackets stays with its name: "Time (s)" is one cell, "(s) (m)" two.
_WORD = re.compile(r'"[^"]*"|[^\W\d]\S* [(\[][^)\]]*[)\]]|\S+')


def split_text(text: str, where: str, decimal: str | None) -> Sheet:
    # Python's csv module ends lines with \r\r\n when it is used carelessly on Windows.
    lines = _unwrapped(re.split(r"\r*\n|\r", text))
    dropped = {i for i, line in enumerate(lines, 1) if _DECORATION.fullmatch(line.strip())}
    comments = set()
    for i, line in enumerate(lines):
        if marker := _COMMENT.match(line):
            lines[i] = line[marker.end() :]
            comments.add(i + 1)
    body = [line for i, line in enumerate(lines, 1) if i not in comments and re.search(r"\d", line)]
    sample = body[:: len(body) // _SAMPLED_LINES + 1]
    separator = _choose_separator(sample, decimal)
    records = _spaced(lines, sample) if separator == " " else _quoted(lines, separator, where)
    rows = [
        Row(number, [cell.strip() for cell in cells], number in comments)
        for number, cells in records
        if number not in dropped
    ]
    return Sheet(rows, separator=separator)


def _unwrapped(lines: list[str]) -> list[str]:
    """Without the quotes round whole rows, if any pair of them holds several numbers."""
    quoted = [_QUOTED_ROW.fullmatch(line) for line in lines]
    bare = [m[1].replace('""', '"') if m else line for m, line in zip(quoted, lines, strict=True)]
    rows = (row for row, m in zip(bare, quoted, strict=True) if m and not looks_numeric(row))
    return bare if any(len(_numbers(row, s)) > 1 for row in rows for s in _SEPARATORS) else lines


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """Each line votes for the one that leaves most of its digits in whole numbers."""
    # Where the comma is decimal, it can separate only numbers that are in quotes.
    comma_is_taken = decimal == "," and not any('"' in line for line in lines)
    votes = dict.fromkeys(_SEPARATORS.replace(",", "") if comma_is_taken else _SEPARATORS, 0)
    for line in lines:
        scores = {s: (_digits_in_numbers(line, s), s in line) for s in votes}
        best = max(scores, key=scores.__getitem__)
        votes[best] += scores[best][0]
    return max(votes, key=votes.__getitem__)


def _digits_in_numbers(line: str, separator: str) -> int:
    if separator == " ":
        line = _without_names(line)
    return sum(map(str.isdigit, "".join(_numbers(line, separator))))


def _without_names(line: str) -> str:
    """Among cells that are clearly set apart, the 1 of "cart 1" is no number of its own."""
    for separator in _SEPARATORS.strip(" "):
        is_clear = separator != "," or ", " in line  # a bare comma may be a decimal one
        if is_clear and len(_numbers(line, separator)) > 1:
            cells = _split(line, separator)
            return separator.join(c for c in cells if _numbers(c, " ") == _split(c, " "))
    return line


def _numbers(line: str, separator: str) -> list[str]:
    return [cell for cell in _split(line, separator) if looks_numeric(cell.strip())]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [word.strip('"') for word in _WORD.findall(line)]
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _spaced(lines: list[str], sample: list[str]) -> Iterator[tuple[int, list[str]]]:
    [(width, _)] = Counter(len(_split(line, " ")) for line in sample).most_common(1)
    for number, line in enumerate(lines, 1):
        cells = _split(line, " ")
        # Aligned columns may have names of several words.
        if len(cells) > width and len(aligned := re.split(r"\s{2,}", line.strip())) == width:
            cells = aligned
        yield number, cells


def _quoted(lines: list[str], separator: str, where: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            swallowed = (line for cell in cells for line in cell.split("\n")[1:])
            if any(len(_numbers(line, separator)) > 1 for line in swallowed):
                raise csv.Error("a quote opens here and runs on into the next rows")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{where}, row {number}: {error}. Look for a stray quote.") from None
