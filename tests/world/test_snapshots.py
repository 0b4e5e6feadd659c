import copy
import pickle

import pytest

import tumble as tb
from tests.world.operations import COPIERS
from tests.world.twins import busy_world, fingerprint


def restored(world):
    other = world.copy()
    other.add_circles([(i, 9) for i in range(200)], 0.4)
    other.step()
    other.restore(world)
    return other


@pytest.mark.parametrize("copier", [*COPIERS, copy.copy, copy.deepcopy, restored])
def test_a_snapshot_goes_on_bit_for_bit(copier):
    world = busy_world()
    twin = copier(world)
    assert twin["sleeper"].asleep
    assert twin["sleeper"].data == {"lives": [3, None]}
    assert [event.joint.broken for event in twin.events if event.kind == "break"] == [True]
    for _ in range(60):
        assert fingerprint(twin) == fingerprint(world)
        world.step()
        twin.step()


@pytest.mark.parametrize("copier", COPIERS)
def test_restore_revives_what_was_removed_and_drops_what_is_newer(copier):
    world = busy_world()
    bob, spring, group = world["bob"], world.joint("spring"), world.bodies
    sun = world.add_attractor((0, 9), 1)
    snapshot, position = copier(world), bob.position
    world.remove(bob)
    world.remove(sun)
    world.run(0.1)
    newer = world.add_circles([(i, 20) for i in range(300)], 0.1)
    assert group.removed.any()
    world.restore(snapshot)
    assert (bob.position == position).all()
    assert (world["bob"], spring.b, sun.strength) == (bob, bob, 1)
    assert not group.removed.any()
    assert newer.removed.all()
    later = world.add_circles([(i, 20) for i in range(300)], 0.1)
    assert newer.removed.all()
    assert not set(later.serials) & set(newer.serials)


def test_handles_never_answer_for_what_a_twin_made_in_their_place():
    def grow(world):
        group = world.add_circles([(0, 0)], 1)
        return group, world.add_hinge(None, group[0]), world.add_attractor((5, 5), 1)

    world = tb.World()
    twin = world.copy()
    group, hinge, sun = grow(world)
    grow(twin)
    world.restore(twin)
    assert all(
        [group.removed[0], group[:1].removed[0], group[0].removed, hinge.removed, sun.removed]
    )
    with pytest.raises(tb.RemovedError):
        _ = hinge.b


def test_restore_refuses_a_stranger_and_a_running_world():
    world = tb.World()
    with pytest.raises(tb.InputError, match="not a copy of this world"):
        world.restore(tb.World())
    with pytest.raises(tb.InputError, match="snapshot is 'file'"):
        world.restore("file")
    with pytest.raises(tb.InputError, match="during"):
        world.run(0.1, on_step=lambda world: world.restore(world.copy()))


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_from_on_step_is_free_of_the_run(copier):
    world, twins = busy_world(), []
    with world.profile():
        world.run(0.5, dt=0.125, on_step=lambda world: twins.append(copier(world)))
    assert not twins[0]._storage.sim["clock"]
    twins[0].step(0.125)
    twins[0].run(0.25, dt=0.125)
    assert fingerprint(twins[0]) == fingerprint(world)


def test_a_profile_goes_on_through_a_restore():
    world = busy_world()
    with world.profile() as seconds:
        world.restore(world.copy())
        world.step()
    assert sum(seconds.values()) > 0


def pull(position, velocity, mass):
    return -position


def test_copies_keep_fields_and_any_data_and_pickle_keeps_handles():
    world = tb.World()
    ball = world.add_circle((1, 0), 0.1, data={1, 2})
    ball.data = {"owner": world, "self": ball}
    world.add_field(pull)
    shallow, (deep, its_ball) = world.copy(), pickle.loads(pickle.dumps((world, ball)))
    assert shallow.bodies[0].data is ball.data
    assert its_ball.data == {"owner": deep, "self": deep.bodies[0]}
    assert pickle.loads(pickle.dumps(ball)).data["owner"].time == 0
    for each in (world, shallow, deep):
        each.step()
    assert fingerprint(shallow) == fingerprint(deep) == fingerprint(world)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_heap_large_enough_to_grow_and_sort_its_tables(copier):
    world = tb.World()
    world.add_ground()
    world.add_circles(
        [(0.21 * (i % 60) + 1e-4 * i, 0.1 + 0.2 * (i // 60)) for i in range(900)], 0.1
    )
    twin = copier(world)
    for _ in range(3):
        for each in (world, twin):
            each.step(0.2)
        assert fingerprint(twin) == fingerprint(world)
        twin = copier(world)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda held: pickle.loads(pickle.dumps(held))])
def test_a_handle_is_cloned_with_data_that_leads_back_to_its_world(clone):
    world = tb.World()
    ball = world.add_circle((0, 5), 1)
    ball.data, hinge, before = {"world": world}, world.add_hinge(ball), world.copy()
    world.remove(ball)
    world.run(0.1)
    hinge, ball, before = clone((hinge, ball, before))
    ball.data["world"].restore(before)
    assert hinge.b == ball
    assert ball.position.tolist() == [0, 5]
