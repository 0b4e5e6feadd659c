"""The course, the student's notebook and the gallery run, and agree with their formulas."""

import json
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from examples import gallery

ROOT = Path(__file__).parent.parent
LESSONS = sorted(ROOT.glob("examples/course/*.py"))


@pytest.fixture(autouse=True)
def _headless(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    yield
    plt.close("all")


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_simulation_and_formula_agree(lesson, capsys):
    names = runpy.run_path(str(lesson), run_name="__main__")
    error = np.abs(names["simulated"] - names["formula"]).max()
    assert error < 1e-3 * np.abs(names["formula"]).max()
    printed = re.findall(r"simulation (\S+) .*formula (\S+)", capsys.readouterr().out)
    simulated, formula = np.array(printed, float).T
    assert simulated == pytest.approx(formula, rel=1e-3)
    assert lesson.name in (ROOT / "examples/README.md").read_text("utf-8")


def test_the_notebook_finds_the_drag_coefficient():
    names = {}
    for cell in json.loads((ROOT / "examples/video_to_drag.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["fit"].best == "quadratic"
    assert names["low"] < names["true_cd"] < names["high"] < 1.05 * names["low"]


@pytest.mark.parametrize("name", gallery.PICTURES)
def test_the_gallery_draws(name, tmp_path, monkeypatch):
    # An animation's middle frames cost seconds, and are tested elsewhere.
    animate = gallery.animate
    monkeypatch.setattr(gallery, "animate", lambda *a, **k: animate(*a, **k | {"speed": 40}))
    gallery.main([name, "--out", str(tmp_path)])
    with Image.open(tmp_path / name) as picture:
        assert picture.width > 400
    assert f"media/{name}" in (ROOT / "docs/gallery.md").read_text("utf-8")


def test_the_media_stay_small():
    assert sum(file.stat().st_size for file in ROOT.glob("docs/media/*")) < 4_000_000
