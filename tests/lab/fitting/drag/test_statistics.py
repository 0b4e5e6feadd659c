"""How often the intervals and the choice of law are right, on seeded simulated tracks."""

import pytest

from benchmarks.fitting.throws import Experiment, rates

EXACT = {"roll_error_deg": 0, "scale_error": 0}


@pytest.mark.parametrize(("correlation", "least", "most"), [(0, 0.92, 0.98), (0.8, 0.85, 0.99)])
def test_intervals_cover_the_true_drag(correlation, least, most):
    found = rates(Experiment(correlation=correlation), tracks=200, **EXACT)
    assert least <= found.covered <= most
    assert found.chosen >= 0.95


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_tracks_without_drag_come_out_as_vacuum(correlation):
    assert rates(Experiment("vacuum", correlation=correlation), tracks=100, **EXACT).chosen >= 0.9


def test_weak_drag_seldom_rules_out_its_own_law():
    assert rates(Experiment(coefficient=0.01, correlation=0.8), tracks=60).ruled_out <= 0.05


@pytest.mark.parametrize("law", ["vacuum", "quadratic"])
def test_camera_that_is_askew_spoils_neither_verdict_nor_interval(law):
    found = rates(Experiment(law, is_askew=True), tracks=40)
    assert min(found.covered, found.chosen) >= 0.9
