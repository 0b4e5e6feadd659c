"""The table reader on its own, with no tracks in sight."""

import numpy as np
import pytest
from numpy.testing import assert_equal

from tumble import InputError
from tumble.lab.reading.layout import read_tables


@pytest.fixture
def column(text_file):
    def read(cells, decimal=None):
        text = "n;value\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells.split("|")))
        [table] = read_tables(text_file(text), decimal=decimal)
        return table.numbers(1).tolist()

    return read


def test_any_table_gives_its_headings_and_numbers(text_file):
    [table] = read_tables(text_file("Sweep\n\nspeed (m/s),law,range\n8,linear,3.5\n9,none,\n"))
    assert [(h.name, h.unit) for h in table.headings] == [
        ("speed", "m/s"),
        ("law", ""),
        ("range", ""),
    ]
    assert [row.number for row in table.records] == [4, 5]
    assert_equal(table.numbers(2), [3.5, np.nan])
    with pytest.raises(InputError, match="row 4: 'linear' in column 'law'"):
        table.numbers(1)


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        ("1.234|2.345", None, [1.234, 2.345]),
        ("1,234|0,345|0.000", None, [1.234, 0.345, 0]),
        ("1.5|2,5", None, [1.5, 2.5]),
        ("1,234.5|987.5", None, [1234.5, 987.5]),
        ("1.234,5|1\u202f234,5|1'234,5", None, [1234.5] * 3),
        ("１２.５|−1,5E-2", None, [12.5, -0.015]),
        ("1,234|987", ",", [1.234, 987]),
        ("1,234|987", ".", [1234, 987]),
        ("1.234|987", ",", [1234, 987]),
    ],
)
def test_numbers_as_people_write_them(column, cells, decimal, values):
    assert column(cells, decimal) == values


@pytest.mark.parametrize("cells", ["1,234|2,345", "1.234|987", "1,234|987.5", "1.234|0,5"])
def test_thousands_or_decimals_is_never_guessed(column, cells):
    with pytest.raises(InputError, match=r"row 2: .* may mean 1\.234 or 1234\. Pass decimal="):
        column(cells)


def test_decimals_that_a_spreadsheet_took_for_thousands(column):
    with pytest.raises(InputError, match=r"row 3: '47\.825\.149' .* damaged"):
        column("0.066|47.825.149")
