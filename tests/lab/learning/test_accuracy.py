"""What `learn` reaches on tables whose law is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tumble as tb
from tumble.lab.paper.grid import SERIES, TRUE_RANGE, build_grid
from tumble.lab.paper.published import INPUTS


def uniform(rows, names, low=-1, high=1, seed=0):
    values = np.random.default_rng(seed).uniform(low, high, (rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def noise(rows, size):
    return np.random.default_rng(1).normal(0, size, rows)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("labels", [SERIES, TRUE_RANGE])
def test_the_defaults_beat_the_paper_a_hundred_times(labels):
    grid = build_grid()
    model = tb.learn(grid, INPUTS, labels)
    unseen = grid[model.held_out]
    assert rms(model.predict(unseen)[labels] - unseen[labels]) < 2.2e-4


def test_throws_in_winds_of_both_signs():
    rows = uniform(
        20_000, ["speed", "angle_deg", "c", "wind"], (5, 5, 0.001, -10), (40, 85, 0.1, 10)
    )
    speed, angle_deg, c, wind = rows.to_numpy().T
    rows["range"] = tb.throw(speed, angle_deg, drag=tb.QuadraticDrag(c), wind=(wind, 0)).range
    assert tb.learn(rows, epochs=60).score.rmse < 0.002 * rows["range"].std()


def test_thirty_rows_are_enough_for_a_smooth_curve():
    table = uniform(30, "x").assign(y=lambda t: np.sin(3 * t.x))
    x = np.linspace(-0.8, 0.8, 50)
    assert tb.learn(table).predict(x=x)["y"].to_numpy() == approx(np.sin(3 * x), abs=0.01)


@pytest.mark.parametrize("waves", [3, 20])
def test_noise_is_averaged_away_and_detail_is_kept(waves):
    table = uniform(500, "x")
    law = np.sin(waves * table.x)
    model = tb.learn(table.assign(y=law + noise(500, 0.1)))
    assert rms(model.predict(table)["y"] - law) < 0.05
    assert model.score.rmse == approx(0.1, rel=0.25)


def test_inputs_that_do_not_matter_are_ignored():
    """Friedman's first problem, with noise of 1 and ten idle inputs."""
    t = uniform(500, "abcdefghijklmno", 0, 1)
    law = 10 * np.sin(np.pi * t.a * t.b) + 20 * (t.c - 0.5) ** 2 + 10 * t.d + 5 * t.e
    assert rms(tb.learn(t.assign(y=law + noise(500, 1))).predict(t)["y"] - law) < 0.8


def test_the_rows_beyond_the_first_stage_sharpen_a_noisy_fit():
    table = uniform(120_000, "x")
    law = np.sin(3 * table.x)
    model = tb.learn(table.assign(y=law + noise(len(law), 1)), hidden=(6,))
    # k parameters on n rows leave an error of √(k / n): at least 0.03 on the first 4,096.
    assert rms(model.predict(table)["y"] - law) < 0.015


def test_heavy_tails_signs_zeros_and_outputs_of_any_size():
    random = np.random.default_rng(0)
    t = pd.DataFrame({"a": random.lognormal(0, 3, 400), "b": random.standard_cauchy(400)})
    t["on"] = random.random(400) < 0.5
    laws = {"huge": 1e30 * t.a**1.5, "tiny": -1e-30 / t.a, "gated": t.on * np.tanh(t.b)}
    predicted = tb.learn(t.assign(**laws), ["a", "b", "on"], epochs=60, hidden=(8, 8)).predict(t)
    for name in "huge", "tiny":
        assert (predicted[name] / laws[name]).to_numpy() == approx(1, rel=0.01)
    assert rms(predicted["gated"] - laws["gated"]) < 0.01


@pytest.mark.parametrize(("rows", "copies"), [(30, 1), (300, 1), (60, 20)])
def test_nothing_is_learned_from_noise_even_if_it_is_repeated(rows, copies):
    table = uniform(rows, "x").assign(y=noise(rows, 1))
    model = tb.learn(pd.concat([table] * copies))
    assert not model.score.learned
    assert "Nothing was learned about y" in str(model)
    by_copy = model.held_out.reshape(copies, rows)
    assert (by_copy == by_copy[0]).all()


def test_held_out_rows_have_no_say_in_the_model():
    table = uniform(100, "x").assign(y=lambda t: np.exp(t.x) + noise(100, 0.05))
    model = tb.learn(table)
    spoiled = tb.learn(table.assign(y=table.y.mask(model.held_out, -99)))
    assert spoiled.predict(table).equals(model.predict(table))
    assert (model.score.learned, spoiled.score.learned) == (True, False)


def test_the_score_is_what_it_says():
    table = uniform(100, "x").assign(y=lambda t: np.exp(2 * t.x) + noise(100, 0.1))
    model = tb.learn(table)
    seen, unseen = table[~model.held_out], table[model.held_out]
    line = np.polyval(np.polyfit(seen.x, seen.y, 1), unseen.x)
    for score, predicted in (model.score, model.predict(unseen)["y"]), (model.score.linear, line):
        missed = predicted - unseen.y
        r2 = 1 - (missed**2).sum() / ((unseen.y - unseen.y.mean()) ** 2).sum()
        assert (score.rmse, score.worst, score.r2) == approx((rms(missed), abs(missed).max(), r2))
    assert model.score.rows == len(unseen) == 20


def test_a_seed_gives_the_same_file_and_jax_keeps_its_settings(tmp_path):
    import jax

    table = uniform(50, "x").assign(y=lambda t: t.x**3 + noise(50, 0.1))
    first, again, other = (
        tb.learn(table, seed=seed).save(tmp_path / "model").read_bytes() for seed in (1, 1, 2)
    )
    assert first == again != other
    assert jax.numpy.ones(1).dtype == np.float32
