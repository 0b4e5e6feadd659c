import numpy as np
import pytest

import tumble as tb


def test_outlines_are_placed_in_the_world():
    world = tb.World()
    world.add_ground(-1)
    world.add_box((5, 5), (4, 2), angle=np.pi / 2)
    world.add_chain([(0, 0), (1, 0), (1, 1)])
    world.add_compound([world.add_circle((9, 0), 0.5), world.add_capsule((9, 1), (9, 2), 0.1)])
    circles, capsules, polygons, chains, grounds = world.outlines()
    (corners,) = polygons
    assert sorted(corners.round(9).tolist()) == [[4, 3], [4, 7], [6, 3], [6, 7]]
    assert chains[-1] == pytest.approx(np.array([(0, 0), (1, 0), (1, 1)]))
    assert circles.points[0] == pytest.approx((9, 0))
    assert circles.radius.tolist() == [0.5]
    assert circles.body.tolist() == capsules.body.tolist() == [3]
    assert grounds.points[0, 1] == -1


def test_outlines_follow_steps_removals_and_restores():
    world = tb.World()
    assert not any(map(len, world.outlines()))
    ball = world.add_circle((0, 0), 1)
    snapshot = world.copy()
    world.outlines()
    world.step()
    assert world.outlines().circles.points[0] == pytest.approx(ball.position)
    world.remove(ball)
    world.add_box((0, 0), (1, 1))
    assert (len(world.outlines().circles), len(world.outlines().polygons)) == (0, 1)
    world.restore(snapshot)
    assert world.outlines().circles.points.tolist() == [[0, 0]]
