"""Sand in recordings and snapshots."""

import pickle

import numpy as np
import pytest

import tumble as tb
from tests.world.operations import COPIERS
from tests.world.twins import fingerprint


def pouring_world():
    world = tb.World(wrap_x=(0, 0.4), wind=(3, 0))
    world.add_ground()
    world.add_circle((0.3, 0.1), 0.02, name="ball")
    world.add_sand(heap=(0.2, 0.05), count=80, name="dune", color="tan")
    world.add_emitter((0.1, 0.06), rate=50, radius=0.004, name="dust")
    world.add_drain((0.05, 0, 0.15, 0.02))
    world.add_repeller((0.25, 0), 0.05, 20)
    world.kick((0.2, 0), speed=1, time=0.3)
    return world


@pytest.mark.parametrize("on_step", [None, lambda world: None])
def test_each_row_holds_the_grains_of_its_time(on_step):
    world, twin = pouring_world(), pouring_world()
    run = world.run(0.5, dt=1 / 64, record_every=0.125, on_step=on_step)
    for row in range(len(run.time)):
        for sand, record in zip(twin.sands, run.sands, strict=True):
            assert np.array_equal(record.serial(row), sand.serial)
            for field in ("position", "velocity", "radius"):
                assert np.array_equal(getattr(record, field)(row), np.float32(getattr(sand, field)))
            motion = run[record.name]
            here = np.isin(motion.serial, sand.serial)
            assert np.array_equal(motion.position[row, here], record.position(row))
            assert np.isnan(motion.velocity[row, ~here]).all()
        assert run.energy.kinetic[row] == twin.energy.kinetic
        for _ in range(8):
            twin.step(1 / 64)


def test_sands_may_come_and_go_during_a_run():
    world = tb.World()
    sands = [world.add_sand(positions=[(0, 0)], name="sand")]

    def swap(world):
        if len(sands) == 1:
            world.remove(sands[0])
            sands.append(world.add_sand(positions=[(0, 0), (1, 0)], name="sand"))

    run = world.run(3 / 60, on_step=swap)
    assert [record.counts.tolist() for record in run.sands] == [[1, 1, 0, 0], [0, 0, 2, 2]]
    assert [run[sand].position.shape for sand in sands] == [(4, 1, 2), (4, 2, 2)]
    assert sands[0] in run
    assert "sand" in run
    assert world.add_sand() not in run
    with pytest.raises(tb.NotFoundError):
        run[world.sands[-1]]
    with pytest.raises(tb.InputError, match="row is 4"):
        run.sands[0].position(4)


def test_tables_hold_grains_only_on_request():
    run = pouring_world().run(0.1)
    assert set(run.to_frame().body) == {"ball"}
    table = run.to_frame(sand=True)
    dust = table[table.body == "dust"]
    assert table.time.is_monotonic_increasing
    assert len(dust) == run.sands[1].counts.sum()
    assert np.array_equal(dust[dust.time == run.time[-1]][["x", "y"]], run.sands[1].position(-1))


def test_a_recording_comes_back_with_its_sand(tmp_path):
    world = pouring_world()
    run = world.run(0.1)
    run.save(tmp_path / "run")
    for loaded in tb.Recording.load(tmp_path / "run"), pickle.loads(pickle.dumps(run)):
        assert loaded.wrap_x == (0, 0.4)
        assert [(one.name, one.color) for one in loaded.sands] == [("dune", "tan"), ("dust", None)]
        for sand in world.sands:
            np.testing.assert_equal(loaded[sand].position, run[sand].position)
            np.testing.assert_equal(loaded[sand].radius, run[sand].radius)


def test_a_recording_too_large_is_refused_beforehand():
    world = tb.World()
    world.add_sand((0, 0, 3, 3))
    with pytest.raises(tb.InputError, match="record_every"):
        world.run(1e4)
    assert world.time == 0


@pytest.mark.parametrize("copier", COPIERS)
def test_a_snapshot_goes_on_bit_for_bit_and_revives_handles(copier):
    world = pouring_world()
    world.run(0.21)
    snapshot, twin = copier(world), copier(world)
    dust, spout = world.sand("dust"), world.emitters[0]
    for each in world, twin:
        each.run(0.3)
    assert fingerprint(world) == fingerprint(twin)
    world.remove(dust)
    later = world.add_sand(positions=[(0.1, 1)])
    world.restore(snapshot)
    assert later.removed
    assert spout.sand == dust
    world.run(0.3)
    assert fingerprint(world) == fingerprint(twin)
