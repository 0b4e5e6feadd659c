import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.draw.recordings import at_rest, box, circle, coasting, record
from tumble import Outline, draw
from tumble.draw.scene.primitives import Discs, Lines
from tumble.draw.scene.stage import Stage
from tumble.recording.subjects import Tie

TIME = np.linspace(0, 1, 11)
PIXEL = 0.01
KINDS = ["rod", "rope", "spring", "hinge", "weld", "slider", "wheel"]


def tied(kind, states=None, anchors=((0, 5), (0, 0)), start=0.0, end=math.inf):
    tie = Tie(kind, None, 0, np.array(anchors, float), start, end)
    body = box("bob", 0.2, 0.2), at_rest() if states is None else states
    return record(TIME, body, ties=[tie])


def drawn(run, form, time=1.0):
    stage = Stage(run)
    cast = stage.cast(stage.poses_at(np.array([time]))[0], time, PIXEL)
    found = [one.centers if form is Discs else one.points for one in cast if isinstance(one, form)]
    return np.concatenate([np.empty((0, 2)), *found])


@pytest.mark.parametrize("kind", ["rod", "rope", "spring"])
def test_a_link_runs_from_the_pivot_to_the_anchor_that_turns_with_its_body(kind):
    run = tied(kind, at_rest(2, 1, math.pi / 2), anchors=[(0, 5), (0.1, 0)])
    assert drawn(run, Lines)[[0, -1]] == pytest.approx(np.array([(0, 5), (2, 1.1)]))


def test_a_spring_coils_to_both_sides():
    x = drawn(tied("spring"), Lines)[:, 0]
    assert x.max() == pytest.approx(-x.min())
    assert x.max() > PIXEL


def test_a_rail_spans_the_travel():
    run = tied("slider", coasting(TIME, (0, 0, 0), (-3, 4, 0)), anchors=[(0, 0), (0, 0)])
    assert drawn(run, Lines, time=0.5) == pytest.approx(np.array([(0, 0), (-3, 4)]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_joint_shows_only_while_it_holds(kind):
    run = tied(kind, start=0.2, end=0.6)
    assert [bool(drawn(run, Discs, time).size) for time in (0.1, 0.4, 0.8)] == [False, True, False]
    assert not drawn(run, Lines, 0.8).size


def test_the_view_includes_fixed_anchors():
    assert Stage(tied("rope")).view.top > 5
    post, bob = circle("post", 0.1, kind="static"), circle("bob", 0.1)
    rope = Tie("rope", 0, 1, np.zeros((2, 2)), 0, math.inf)
    assert Stage(record(TIME, (post, at_rest(0, 9)), (bob, at_rest()), ties=[rope])).view.top > 9


def test_a_body_of_several_outlines_shows_them_all():
    ends = tuple(Outline("circle", np.array([(x, 0.0)]), 0.5) for x in (-2, 2))
    run = record(TIME, (replace(circle("dumbbell", 1), outlines=ends), at_rest(0, 0, math.pi / 2)))
    assert drawn(run, Discs) == pytest.approx(np.array([(0, -2), (0, 2)]))
    assert Stage(run).view.top > 2.5


@pytest.mark.parametrize(
    ("save", "name"),
    [(draw.save_plot, "a.png"), (draw.save_strobe, "a.png"), (draw.animate, "a.gif")],
)
def test_every_picture_shows_the_joint(tmp_path, save, name):
    def ink(run):
        with Image.open(save(run, tmp_path / name, region=(-1, -1, 1, 6))) as image:
            return (np.asarray(image.convert("L")) < 128).sum()

    assert ink(tied("rod")) > ink(tied("rod", start=2)) + 300
