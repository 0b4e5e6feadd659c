import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

import tumble as tb
from tumble.lab.export import write_table

READERS = {
    ".csv": lambda path: pd.read_csv(path, engine="pyarrow"),
    ".parquet": pd.read_parquet,
    ".xlsx": pd.read_excel,
}


@pytest.mark.parametrize("suffix", READERS)
def test_a_table_reads_back(suffix, tmp_path):
    frame = pd.DataFrame(
        {"n": [1, 2, 3], "x, in m": [1 / 3, np.nan, -np.inf], "note": ['é "a",\nb', None, "c"]}
    )
    back = READERS[suffix](write_table(frame, tmp_path / f"table{suffix}"))
    pd.testing.assert_frame_equal(back, frame, check_dtype=False, check_exact=True)


def test_text_never_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=A1": ["=1+1", "@x", "bell\a"], "x": [-1.5, 0, 1]})
    lines = write_table(frame, tmp_path / "table.csv").read_text().splitlines()
    assert lines[:3] == ["'=A1,x", '"\'=1+1",-1.5', '"\'@x",0']
    sheet = openpyxl.load_workbook(write_table(frame, tmp_path / "table.xlsx")).active
    assert [cell.value for cell in sheet["A"]][:3] == ["=A1", "=1+1", "@x"]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_a_spreadsheet_keeps_any_character_and_every_digit(tmp_path):
    texts = ["a\uffffb", "\ufffe", "bell\a\r", "_x0041_"]
    frame = pd.DataFrame({"text": texts, "id": 2**62 + 1})
    sheet = openpyxl.load_workbook(write_table(frame, tmp_path / "table.xlsx")).active
    assert [unescape(cell.value) for cell in sheet["A"][1:]] == texts
    assert sheet["B2"].value == str(2**62 + 1)


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("table.xlsx", np.zeros(2**20), "1,048,576 rows"),
        ("table.xlsx", ["a" * 40_000], "too long for a cell"),
        ("table.txt", [1], ".csv or .parquet or .xlsx"),
        ("nowhere/table.csv", [1], "no folder"),
    ],
)
def test_a_refusal_leaves_no_file(name, column, message, tmp_path):
    with pytest.raises(tb.InputError, match=message):
        write_table(pd.DataFrame({"x": column}), tmp_path / name)
    assert not list(tmp_path.iterdir())
