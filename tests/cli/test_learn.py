import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tumble.cli import main

MODEL = Path(__file__).parents[1] / "lab/learning/golden/model-1.safetensors"


@pytest.fixture
def tumble(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("model").write_bytes(MODEL.read_bytes())

    def call(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return call


def test_from_a_sweep_to_a_prediction(tumble):
    grid = "--vary speed=5:30:5 --vary angle_deg=10:80:5"
    assert tumble(f"sweep throw {grid} --measure range --workers 1 --out t.csv")[0] == 0
    status, out, _ = tumble("learn t.csv --inputs speed,angle_deg --epochs 40 --json")
    summary = json.loads(out)
    assert (status, summary["score"]["outputs"]["range"]["learned"]) == (0, True)
    assert Path(summary["figure"]).read_bytes().startswith(b"\x89PNG")
    [row] = json.loads(tumble("predict tumble-learn speed=21 angle_deg=33 --json")[1])
    assert row["range"] == approx(21**2 * np.sin(np.radians(66)) / 9.81, rel=1e-3)


def test_a_model_that_learned_nothing_says_so_each_time(tumble):
    pd.DataFrame(np.random.default_rng(0).normal(size=(99, 2)), columns=["x", "y"]).to_csv("t.csv")
    assert "Nothing was learned about y" in tumble("learn t.csv --out m.safetensors")[1]
    assert "Nothing was learned about y" in tumble("predict m.safetensors x=0")[2]


def test_a_table_keeps_its_columns_and_its_text(tumble):
    Path("new.csv").write_text("Length;period;note\n0,5;1,4;=1+1\n1,0;2,0;\n")
    assert tumble("predict model new.csv shift=0 --out out.csv")[:2] == (
        0,
        "Wrote 2 rows to out.csv\n",
    )
    table = pd.read_csv("out.csv")
    assert (table["period"].tolist(), table["note"][0]) == ([1.4, 2], "'=1+1")
    assert table["predicted period"].tolist() == approx([1.4185, 2.0061], rel=1e-3)


CARRIED = {
    "code": ["007", "12"],
    "id": ["12345678901234567890", "2"],
    "long": ["1234567890123456789", ""],
    "offset": ["-1.50", "1e3"],
    "remark": ["NA", "none"],
    "price": ["1,5", "1,234"],
    "count": ["-3", "4"],
    "share": ["0.25", "2"],
}


@pytest.mark.parametrize("source", ["new.csv", "new.xlsx"])
@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_columns_that_are_only_carried_pass_as_typed(tumble, source, out):
    table = pd.DataFrame({"Length（m）": [0.5, 1], **CARRIED})
    (table.to_csv if source == "new.csv" else table.to_excel)(source, index=False)
    assert tumble(f"predict model {source} shift=0 --out {out}")[0] == 0
    read = pd.read_csv if out == "out.csv" else pd.read_excel
    assert read(out, dtype=str, keep_default_na=False)[list(CARRIED)].to_dict("list") == CARRIED


def test_plain_numbers_that_are_carried_stay_numbers(tumble):
    Path("new.csv").write_text("length,code,count,share\n0.5,007,3,0.25\n")
    pd.read_csv("new.csv", dtype={"code": str}).to_excel("new.xlsx", index=False)
    for source in "new.csv", "new.xlsx":
        text = tumble(f"predict model {source} shift=0 --json")[1]
        assert all(pair in text for pair in ('"code": "007"', '"count": 3,', '"share": 0.25'))


def test_the_table_of_inputs_is_never_replaced(tumble):
    pd.DataFrame({"length": [0.5]}).to_excel("new.xlsx", index=False)
    before = Path("new.xlsx").read_bytes()
    status, _, err = tumble("predict model new.xlsx shift=0 --out ./new.xlsx")
    assert (status, "holds the inputs" in err, Path("new.xlsx").read_bytes()) == (1, True, before)


def test_blank_cells_print_as_blanks(tumble):
    Path("new.csv").write_text("length,code,count\n0.5,007,3\n0.123456789e1,,\n")
    first, second = (
        row.split() for row in tumble("predict model new.csv shift=0")[1].splitlines()[1:]
    )
    assert (first[:4], second[:2]) == (["0.5", "007", "3", "0"], ["1.23457", "0"])


def test_with_no_inputs_it_describes_the_model(tumble):
    assert "A model of period, wave from length (" in tumble("predict model")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn few.csv", "has 2 complete rows"),
        ("learn fev.csv", "Did you mean 'few.csv'?"),
        ("learn few.csv --out nowhere/m.safetensors", "Create its folder"),
        ("predict few.csv x=1", "not a model"),
        ("predict model length=9 shift=0 --out out.csv", "--extrapolate"),
        ("predict model length=1,2 shift=0", "length is '1,2'"),
        ("predict model length=1 length=2", "given twice"),
        ("predict model length 1", "NAME=VALUE"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(tumble, line, message):
    Path("few.csv").write_text("x,y\n1,2\n2,4\n")
    status, out, err = tumble(line)
    assert (status, out, err.count("\n"), message in err) == (1, "", 1, True)
    assert sorted(path.name for path in Path().iterdir()) == ["few.csv", "model"]
