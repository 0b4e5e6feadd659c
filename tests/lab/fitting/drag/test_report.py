"""The words and the picture, for simulated tracks."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image
from pytest import approx

import tumble as tb
from benchmarks.fitting.throws import Experiment
from tumble.lab.fitting.drag.analysis import fit
from tumble.lab.track import Track


def test_report_counts_skipped_samples():
    track = Experiment().track()
    text = str(fit(Track(track.time, track.position, "ball", skipped=3), mass=0.1, radius=0.05))
    assert "ball: 40 samples from 0 to 1.3 s, 3 blank samples skipped" in text
    assert all(words in text for words in ("Best: quadratic.", "Cd", "terminal speed", "0.1 kg"))


def test_report_says_when_two_laws_cannot_be_told_apart():
    result = fit(Experiment(coefficient=0.005).track())
    assert {result.best, *result.rivals} == {"linear", "quadratic"}
    assert "cannot tell it apart" in str(result)


def test_refused_fit_gives_its_reason_and_no_estimates():
    time = np.arange(450) / 30
    swing = 0.5 * np.cos(np.pi * time)
    text = str(fit(Track(time, np.column_stack([np.sin(swing), -np.cos(swing)]))))
    assert text.splitlines()[2].startswith("No model fits. The motion is not free flight")
    assert not any(word in text for word in ("bounce", "restitution", "kg/s", "negative"))


def test_infinite_values_do_not_reach_json():
    facts = fit(Experiment(coefficient=-0.002).track()).to_dict()
    assert json.loads(json.dumps(facts, allow_nan=False))["models"]["linear"]["rms"] > 0


def test_unknown_model_is_named():
    with pytest.raises(tb.NotFoundError, match="Did you mean 'quadratic'"):
        fit(Experiment().track())["quadratc"]


@pytest.mark.parametrize(("height_only", "panels"), [(False, 3), (True, 2)])
def test_plot_shows_data_models_and_residuals(height_only, panels):
    plt.switch_backend("agg")
    track = Experiment(height_only=height_only).track()
    ax = fit(track).plot()
    labels = [text.get_text().split(",")[0] for text in ax.get_legend().get_texts()]
    assert labels == ["measured", "vacuum", "linear", "quadratic"]
    assert ax.lines[0].get_ydata() == approx(track.position[:, 1])
    assert len(ax.figure.axes) == panels
    plt.close(ax.figure)


def test_rejected_track_is_drawn_under_any_title(tmp_path):
    track = Experiment().track()
    path = fit(Track(track.time, track.position * 100, r"$\nope$")).save_plot(tmp_path / "fit.png")
    with Image.open(path) as image:
        assert image.format == "PNG"
