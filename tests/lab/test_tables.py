import openpyxl
import pandas as pd
import pytest

import tumble as tb
from tumble.lab.export import write_table
from tumble.lab.tables import read_table

TABLE = pd.DataFrame({"speed": [1.5, 2, 2.5], "range (m)": [0.25, -1e-7, 1234.5]})


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "table.csv", **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "speed,range (m)\n1.5,0.25\n2,-1e-7\n2.5,1234.5\n",
        "My throws\n\nspeed;range (m)\n1,5;0,25\n;\n2;-1E-07\n2,5;1.234,5\n\n",
        "speed,range (m)\n1.5,0.25\n2,-1e-7\n2.5,1234.5\nMean,411.6\n",
        ",speed,range (m),\n0,1.5,0.25,\n1,2,-1e-7,\n2,2.5,1234.5,\n",
        "speed\trange (m)\n1.5\t0.25\nSPEED\tRange (m)\n2\t-1e-7\n2.5\t1234.5\n",
    ],
)
def test_dialects_give_the_same_table(read, text):
    assert read(text).to_dict("list") == TABLE.to_dict("list")


@pytest.mark.parametrize(
    "units", ["m/s,deg,kg,m", "Hz,°,kg/m³,N", "N·m,rad/s,%,J", "-,deg,kg,-", "-,-,g,-"]
)
def test_a_row_of_units_is_not_taken_for_the_names(read, units):
    table = read(f"a,b,c,d\n{units}\n1,2,3,4\n5,6,7,8\n")
    assert table.to_dict("list") == {"a": [1, 5], "b": [2, 6], "c": [3, 7], "d": [4, 8]}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_what_is_written_is_read(tmp_path, suffix):
    table = TABLE.assign(error=[None, 'Bad: "1, 2", 3\nand more', None])
    again = read_table(write_table(table, tmp_path / f"table{suffix}"))
    assert again[list(TABLE)].to_dict("list") == TABLE.to_dict("list")
    assert again["error"].notna().tolist() == [False, True, False]


def test_a_bad_cell_matters_only_in_a_column_that_is_used(read):
    table = read("x,y,z\n" + "".join(f"{i},{i * i},{i if i != 7 else 'oops'}\n" for i in range(30)))
    assert tb.learn(table, "x", "y", epochs=1, hidden=(3,)).ranges == {"x": (0, 29)}
    with pytest.raises(tb.InputError, match=r"'z' is not a number in 1 of 30 .* row 9: 'oops'"):
        tb.learn(table)


def test_thousands_or_decimals_is_asked(read):
    text = "x;y\n" + "".join(f"{i};1,{i:03}\n" for i in range(30))
    with pytest.raises(tb.InputError, match=r"may mean 1\.000 or 1000"):
        tb.learn(read(text))
    assert read(text, decimal=",")["y"].max() == 1.029


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,4\n", "row 1: there is no header"),
        ("x,x,y\n1,2,3\n", "two columns are called 'x'"),
        ("x,y\n1,2\nlost,gone\n3,4\n", "row 3: .* starts a second table"),
        ("who,x,y\nAnn,1,2\nBo,3,4\nTotal,4,6\n", "row 4: this row sums up"),
        ("x,y\n" + "1,2.5\n" * 6 + "6,15\n", "row 8: this row sums up"),
        ("who,x,y\nAnn,1,2\n#7,3,4\nBo,5,6\n", "row 3: .* begins like a comment"),
        ("x,y\n1,2,5\n3,4\n", "row 2: 3 cells"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(tb.InputError, match=message):
        read(text)


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["year", 2020])
    for name, y in ("first", 2), ("second", 3):
        sheet = book.create_sheet(name)
        sheet.append(["x", "y"])
        sheet.append([1, y])
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(tb.InputError, match="sheet 'first' and sheet 'second' both"):
        read_table(path)
    assert read_table(path, sheet="Second")["y"].item() == 3


def test_a_sweeps_folder_knows_its_inputs_and_whether_it_is_whole(tmp_path):
    options = {"out": tmp_path, "vectorized": True, "workers": 1, "progress": False}
    swept = tb.sweep(lambda x: {"y": 2 * x, "z": -x}, {"x": range(70_000)}, **options)
    table = read_table(tmp_path)
    assert (table.equals(swept), table.attrs["inputs"]) == (True, ["x"])
    first, last = sorted(tmp_path.glob("*.parquet"))
    last.unlink()
    with pytest.raises(tb.InputError, match="of its sweep's 70,000 rows"):
        read_table(tmp_path)
    first.write_bytes(first.read_bytes()[:-9])
    with pytest.raises(tb.InputError, match="damaged"):
        read_table(tmp_path)
