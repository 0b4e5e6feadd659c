import json
import re

import openpyxl
from pytest import approx

from tumble.cli import main
from tumble.lab.paper.published import LABELS, PREDICTIONS


def test_a_short_run_writes_the_grid_and_the_whole_report(tmp_path, capsys):
    assert main(["paper", "--epochs", "3", "--out", str(tmp_path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["labels_reproduced"], facts["labels_impossible"]) == (14, 140_800)
    excess = facts["series_over_true_range"]
    assert list(excess.values()) == approx([2.4, 13.9, 42], rel=0.02)
    assert [model["labels"] for model in facts["models"]] == ["series", "series", "true_range"]

    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(row.label in page and row.prediction in page for row in LABELS + PREDICTIONS)
    assert all(f"{model['rmse']:.3g}" in page for model in facts["models"])
    linked = re.findall(r'(?:src|href)="(.*?)"', page)
    assert sorted([*linked, "report.html"]) == sorted(p.name for p in tmp_path.glob("[!.]*"))

    with (tmp_path / "grid.xlsx").open("rb") as file:
        rows = openpyxl.load_workbook(file, read_only=True).active.iter_rows(values_only=True)
        assert next(rows) == ("mass", "angle_deg", "speed", "b", "series", "true_range")
        assert next(rows) == approx((0.02, 10, 15, 1, 1.65699250856122, 0.295442141967))
