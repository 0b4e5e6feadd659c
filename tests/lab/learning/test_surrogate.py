"""Predicting, saving and drawing, with a model that an earlier release wrote."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import tumble as tb


def period(length):
    return 2 * np.pi * np.sqrt(length / 9.81)


def test_the_first_format_still_predicts_its_laws(model):
    table = pd.DataFrame({"note": "x", "shift": [-0.5, 0.7], "length": [0.3, 1.5]}, index=[7, 3])
    predicted = model.predict(table)
    assert (list(predicted), list(predicted.index)) == (["period", "wave"], [7, 3])
    assert predicted["period"].tolist() == approx(period(table["length"]).tolist(), rel=1e-3)
    assert predicted["wave"].tolist() == approx(np.sin([-1, 1.4]), abs=1e-3)
    assert model.predict(table[:0]).shape == (0, 2)


def test_the_ends_of_the_ranges_are_inside_and_beyond_them_takes_consent(model):
    low, high = model.ranges["length"]
    assert len(model.predict(length=[low, high, np.nextafter(high, 9)], shift=0)) == 3
    with pytest.raises(tb.InputError, match=r"length is outside .* 1 of 2 rows.*extrapolate=True"):
        model.predict(length=[1, high + 1e-9], shift=0)
    beyond = model.predict(length=3, shift=0, extrapolate=True)
    assert beyond["period"].item() == approx(period(3), rel=0.01)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"length": 1}, "takes length, shift. There is no column 'shift'"),
        ({"length": 1, "shift": 0, "lenght": 2}, "Did you mean 'length'?"),
        ({"length": np.nan, "shift": 0, "extrapolate": True}, "'length' is empty, NaN"),
        ({"length": "1", "shift": 0}, "'length' is not a number"),
        ({"length": np.ones((2, 2)), "shift": 0}, "do not make a table"),
        ({"length": 1e308, "shift": 0, "extrapolate": True}, "overflows"),
    ],
)
def test_bad_inputs(model, inputs, message):
    with pytest.raises(tb.InputError, match=re.escape(message)):
        model.predict(**inputs)


def test_with_several_outputs_the_score_asks_which(model):
    assert model.score["wave"].rmse < 0.01 * model.score["wave"].linear.rmse
    with pytest.raises(tb.InputError, match=r"score\['period'\].rmse"):
        _ = model.score.rmse


def test_saving_loses_nothing(model, tmp_path):
    again = tb.Surrogate.load(model.save(tmp_path / "again.safetensors"))
    assert (again.score, again.ranges, again.medians) == (model.score, model.ranges, model.medians)
    assert again.held_out.tolist() == model.held_out.tolist()
    assert again.predict(length=1, shift=0.5).equals(model.predict(length=1, shift=0.5))


def test_predicting_needs_neither_jax_nor_the_compiler(golden):
    script = (
        "import sys; sys.modules['jax'] = sys.modules['numba'] = None; import tumble as tb; "
        "print(tb.Surrogate.load(sys.argv[1]).predict(length=1, shift=0)['period'].item())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, golden])
    assert float(printed) == approx(period(1), rel=1e-3)


def test_damage_anywhere_is_refused(golden, tmp_path):
    whole, path = golden.read_bytes(), tmp_path / "model"
    for at in range(0, len(whole), 53):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(tb.InputError, match=r"damaged|not a tumble model|newer"):
                tb.Surrogate.load(path)


def test_newer_foreign_and_missing_files_are_told_apart(golden, tmp_path):
    with safe_open(golden, "np") as file:
        header = json.loads(file.metadata()["tumble.model"]) | {"version": 99}
    save_file(load_file(golden), tmp_path / "newer", {"tumble.model": json.dumps(header)})
    save_file(load_file(golden), tmp_path / "foreign")
    for name, message in ("newer", "99.*Upgrade"), ("foreign", "not a tumble"), ("gone", "no file"):
        with pytest.raises(tb.InputError, match=message):
            tb.Surrogate.load(tmp_path / name)


def test_the_figures_show_the_model(model):
    first, second, third = Figure().subplots(3)
    length, along = model.plot_slice("length", ax=first).lines[0].get_data()
    assert along == approx(period(length), rel=1e-3)
    held = model.plot_slice("length", "wave", second, at={"shift": 0.5}).lines[0].get_ydata()
    assert held == approx(np.sin(1), abs=1e-3)
    true, predicted = model.plot_predictions("wave", third).lines[1].get_data()
    assert np.abs(true - predicted).max() == approx(model.score["wave"].worst)
    for line in model.plot_history("wave", Figure().subplots()).lines:
        assert line.get_ydata()[-1] < 0.01 * line.get_ydata()[0]


def test_names_in_a_figure_stay_text(tmp_path):
    x = np.linspace(0, 1, 30)
    model = tb.learn({r"$\oops$ in": x, r"_$\oops$ out": x**2}, epochs=2, hidden=(3,))
    assert r"$\oops$ in" in model.save_plot(tmp_path / "model.svg").read_text()
