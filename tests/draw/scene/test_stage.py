"""A compound is drawn with the parts that it had at the time."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tumble.draw.replay.content import content
from tumble.draw.replay.schedule import schedule
from tumble.draw.scene.shapes import to_world
from tumble.draw.scene.stage import Stage


@pytest.fixture(scope="module", params=["dynamic", "static"])
def run(request, tmp_path_factory):
    """A tower on the ground, 2 high, then 1 from 0.3 s, and 3 from 0.6 s. It has been saved."""
    world = tb.World()
    world.add_ground()
    parts = [world.add_box((0, y), (2, 1), name=name) for name, y in (("a", 0.5), ("b", 1.5))]
    tower = world.add_compound(parts, name="tower")
    tower.kind = request.param
    bob = world.add_circle((3, 0.5), 0.5)
    world.add_rod(tower, bob, (1, 0.5), (3, 0.5))
    steps = iter(range(1, 99))

    def rebuild(world):
        step = next(steps)
        if step == 25:
            world.remove(tower.remove_part("b"))
        if step == 55:
            tower.add_part(world.add_box((0, 2), (2, 2), kind=tower.kind))

    path = tmp_path_factory.mktemp("stage") / "run.npz"
    world.run(0.9, 0.01, 0.1, on_step=rebuild).save(path)
    return tb.Recording.load(path)


@pytest.mark.parametrize(("time", "top"), [(0, 2), (0.28, 2), (0.3, 1), (0.57, 1), (0.9, 3)])
def test_it_stands_on_the_ground_at_its_height_with_its_joint_in_place(run, time, top):
    stage, index = Stage(run), list(run).index("tower")
    poses = stage.poses_at(np.array([time]))[0]
    poses[stage.actors != index] = np.nan
    heights = stage.shapes_at(time).extremes(poses)[:, 1]
    assert (np.nanmin(heights), np.nanmax(heights)) == approx((0, top), abs=0.01)
    assert stage.view.top >= 3
    (tie,) = (one for one in run.ties if one.start <= time + 1e-9 < one.end)
    assert to_world(tie.anchors[0], poses[stage.actors == index][0]) == approx((1, 0.5), abs=0.01)


def test_its_history_is_whole_and_a_replay_has_each_of_its_looks(run):
    index = list(run).index("tower")
    # A static body has no centre of mass, and follows the mean of its parts.
    centres = [1, 0.5, 1.5] if run.subjects[index].kind == "dynamic" else [1, 0.5, 1.25]
    assert run["tower"].position[:, 1] == approx(np.repeat(centres, [3, 3, 4]), abs=0.01)
    page = content(Stage(run), schedule(run, 1), None, 1)
    times, looks = zip(*page["bodies"][index]["reshapes"], strict=True)
    assert times == approx((0.3, 0.6))
    farthest = np.hypot(1, [centres[1], 3 - centres[2]])
    assert [page["looks"][one]["reach"] for one in looks] == approx(farthest)
