"""How often the intervals and the choice of law are right, on seeded simulated tracks."""

import pytest

from benchmarks.fitting import Experiment, rates


@pytest.mark.parametrize(("correlation", "least", "most"), [(0, 0.92, 0.98), (0.8, 0.85, 0.99)])
def test_intervals_cover_the_true_drag(correlation, least, most):
    found = rates(Experiment(correlation=correlation), tracks=200)
    assert least <= found.covered <= most
    assert found.chosen >= 0.95


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_tracks_without_drag_come_out_as_vacuum(correlation):
    assert rates(Experiment("vacuum", correlation=correlation), tracks=100).chosen >= 0.9


def test_weak_drag_seldom_rules_out_its_own_law():
    assert rates(Experiment(coefficient=0.01, correlation=0.8), tracks=60).ruled_out <= 0.05
