import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.files.golden.make import WHOLE_WORLDS, future, readings
from tests.world.twins import busy_world, fingerprint
from tumble._archive.container import VERSIONS, read_archive, write_archive
from tumble._engine.types.model import DIAGONAL
from tumble.world.files.validation import RANGES

GOLDEN = Path(__file__).with_name("golden")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "world"
    busy_world().save(path)
    return path


def fill_with_too_much(indices):
    indices.fill(min(10**6, np.iinfo(indices.dtype).max))


def altered(saved, folder, change):
    document = read_archive(saved, "world", lambda document: document)
    change(document)
    write_archive(folder / "altered", "world", document)
    return folder / "altered"


def assert_follows_theory(run):
    time = run.time
    assert run["crate"].position[:, 1] == approx(0.5, abs=0.01)
    assert run["wheel"].position[:, 0] == approx(3 + 2 * time, rel=0.01)
    assert run["drop"].velocity[:, 1] == approx(20 * np.expm1(-0.5 * time), rel=1e-3)
    assert run["bob"].position[:, 1] == approx(3.9 + 0.1 * np.cos(10 * time), abs=0.005)
    heights = np.stack([np.full_like(time, 0.1), 100 - 5 * time**2], axis=1)
    assert run["sand"].position[..., 1] == approx(heights, abs=0.01)
    assert run.energy.error == approx(0, abs=0.01 * run.energy.drag[-1])
    assert [tie.kind for tie in run.ties] == ["spring"]


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("world-*")), ids=lambda path: path.name)
def test_worlds_of_every_version_load_and_follow_theory(path):
    world = tb.World.load(path)
    assert (world.time, world["crate"].data) == (approx(0.5), {"lives": 3})
    assert (world["drop"].drag, world.joint("spring").stiffness) == (tb.LinearDrag(0.5), 100)
    assert_follows_theory(world.run(1))
    assert world.emitters[0].emitted == 15


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("recording-*")), ids=lambda path: path.name)
def test_recordings_of_every_version_load_and_follow_theory(path):
    assert_follows_theory(tb.Recording.load(path))


def assert_same(found, expected, where="world"):
    if isinstance(expected, dict | list):
        # A later release may have more to read.
        assert isinstance(expected, dict) or len(found) == len(expected), where
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(found[key], expected[key], f"{where}/{key}")
    elif isinstance(expected, float):
        assert found == approx(expected, rel=1e-12, abs=1e-12), where
    else:
        assert found == expected, where


def in_any_order(seen):
    contacts = sorted(seen["contacts"], key=lambda contact: (contact["pair"], contact["points"]))
    return json.loads(json.dumps(seen | {"contacts": contacts}))


def from_another_engine(document):
    if "checkpoint" in document.content:
        document.content["checkpoint"]["engine"] = "another"
    document.arrays = {k: v for k, v in document.arrays.items() if "checkpoint" not in k}


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*-3.json")), ids=lambda path: path.stem)
def test_a_process_that_has_loaded_no_part_of_the_engine_opens_a_world(path, tmp_path):
    file = altered(path.with_suffix(".tumble"), tmp_path, from_another_engine)
    code = "import sys, tumble; print(tumble.World.load(sys.argv[1]).energy.total)"
    printed = subprocess.check_output([sys.executable, "-c", code, file], text=True)
    assert float(printed) == tb.World.load(file).energy.total


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.json")), ids=lambda path: path.stem)
def test_a_world_with_every_feature_opens_whole_in_any_later_engine(path, tmp_path):
    seen = json.loads(path.read_text())
    world = tb.World.load(altered(path.with_suffix(".tumble"), tmp_path, from_another_engine))
    assert_same(in_any_order(readings(world)), in_any_order(seen["now"]))
    world.save(tmp_path / "again")
    later, expected = future(tb.World.load(tmp_path / "again")), seen["later"]
    assert np.array(later["bodies"]) == approx(np.array(expected["bodies"]), abs=0.01)
    assert later["grains"] == approx(expected["grains"], abs=1)


@pytest.mark.parametrize("build", [*WHOLE_WORLDS.values(), busy_world, tb.World])
def test_the_description_alone_holds_all_that_can_be_read(build, tmp_path):
    world = build()
    world.save(tmp_path / "world")
    loaded = tb.World.load(altered(tmp_path / "world", tmp_path, from_another_engine))
    assert_same(in_any_order(readings(loaded)), in_any_order(readings(world)))


def test_without_its_checkpoint_a_world_sleeps_on_and_wakes_as_it_would_have(tmp_path):
    world = tb.World()
    world.add_ground()
    for x in (0, 5):
        world.add_boxes([(x, 0.5), (x, 1.5)], (1, 1), name=[f"low {x}", f"high {x}"])
    world.add_sand(positions=[(9, 0.1)], radius=[0.1])
    world.run(5)
    world.remove(world["low 5"])
    world.save(tmp_path / "world")
    loaded = tb.World.load(altered(tmp_path / "world", tmp_path, from_another_engine))
    loaded.step()
    assert [event.kind for event in loaded.events] == ["end", "end"]
    assert [loaded["high 0"].asleep, *loaded.sands[0].asleep] == [True, True]
    loaded.remove(loaded["low 0"])
    loaded.run(1)
    assert loaded.bodies.position[1:, 1] == approx(0.5, abs=0.001)
    assert loaded.energy.error == approx(0, abs=0.01 * loaded.energy.impacts)


def test_restore_keeps_handles_between_files_of_another_engine(tmp_path):
    world = busy_world()
    bob, spring, position = world["bob"], world.joint("spring"), world["bob"].position
    world.save(tmp_path / "world")
    world.run(0.2)
    world.restore(tb.World.load(altered(tmp_path / "world", tmp_path, from_another_engine)))
    assert (bob.position.tolist(), spring.b, spring.stiffness) == (position.tolist(), bob, 90)


DESCRIBED = ["shapes/body", "shapes/corners", "contacts/shapes", "contacts/count", "events/kind"]


@pytest.mark.parametrize("name", [*DESCRIBED, "grains/serial", "grains/sand"])
def test_a_description_with_a_wrong_index_is_refused(name, saved, tmp_path):
    def change(document):
        from_another_engine(document)
        fill_with_too_much(document.arrays[name])

    with pytest.raises(tb.InputError, match="damaged"):
        tb.World.load(altered(saved, tmp_path, change))


@pytest.mark.parametrize("kind", VERSIONS)
def test_every_version_has_a_golden_file(kind):
    assert len(list(GOLDEN.glob(f"{kind}-*"))) == len(VERSIONS[kind])


@pytest.mark.parametrize(
    "record", [lambda: busy_world().run(0.1), lambda: tb.throw(speed=8, angle_deg=70).record(1)]
)
def test_a_recording_comes_back_whole(record, tmp_path):
    run = record()
    run.save(tmp_path / "run")
    loaded = tb.Recording.load(tmp_path / "run")
    np.testing.assert_equal((loaded.time, loaded.frames), (run.time, run.frames))
    np.testing.assert_equal(vars(loaded.energy), vars(run.energy))
    np.testing.assert_equal([*map(vars, loaded.ties)], [*map(vars, run.ties)])
    for ours, theirs in zip(loaded.subjects, run.subjects, strict=True):
        np.testing.assert_equal(*([*map(vars, each.outlines)] for each in (ours, theirs)))
        assert vars(ours) | {"outlines": 0} == vars(theirs) | {"outlines": 0}


def test_a_newer_file_is_refused(saved, tmp_path):
    with pytest.raises(tb.InputError, match="Upgrade tumble"):
        tb.World.load(altered(saved, tmp_path, lambda file: setattr(file, "version", 99)))


def test_foreign_files_are_named_as_such(saved, tmp_path):
    (tmp_path / "text").write_text("time,x,y")
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.writestr("other", "")
    for name, message in {"text": "not a tumble", "zip": "not a tumble", "no": "Cannot"}.items():
        with pytest.raises(tb.InputError, match=message):
            tb.World.load(tmp_path / name)
    with pytest.raises(tb.InputError, match=r"Use tb\.World\.load"):
        tb.Recording.load(saved)


def test_a_cut_or_a_flipped_byte_is_refused_or_harmless(saved, tmp_path):
    whole, path = saved.read_bytes(), tmp_path / "damaged"
    expected = fingerprint(tb.World.load(saved))
    for at in range(0, len(whole), len(whole) // 25):
        path.write_bytes(whole[:at])
        with pytest.raises(tb.InputError, match="cut short"):
            tb.World.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        try:
            assert fingerprint(tb.World.load(path)) == expected
        except tb.InputError:
            continue


LINKS = ["bodies/first_edge", "bodies/slot", "bodies/curve_points", "shapes/first_vertex", "awake"]
LINKS += ["edges/next", "edges/previous", "nodes/skip", "active", "edited", "bodies/pair_count"]
LINKS += ["proxies/leaf", "grains/serial", "grains/sand", "grains/curve_points"]


@pytest.mark.parametrize("name", [*(name for name in RANGES if name != "moved"), *LINKS])
def test_an_index_outside_its_table_is_refused(name, saved, tmp_path):
    with pytest.raises(tb.InputError, match="damaged"):
        tb.World.load(
            altered(
                saved, tmp_path, lambda file: fill_with_too_much(file.arrays[f"checkpoint/{name}"])
            )
        )


@pytest.mark.parametrize("data", [object(), (1, 2), {1: 2}, float("nan"), np.zeros(2)])
def test_save_refuses_what_it_would_lose_and_keeps_the_old_file(data, tmp_path):
    world, path = tb.World(), tmp_path / "world"
    path.write_text("old")
    ball = world.add_circle((0, 0), 1, name="ball", data=data)
    with pytest.raises(tb.InputError, match=r"data of 'ball'.*pickle"):
        world.save(path)
    ball.data = None
    world.add_field(lambda position, velocity, mass: -position)
    with pytest.raises(tb.InputError, match=r"force field.*world\.remove"):
        world.save(path)
    assert path.read_text() == "old"


def test_a_world_of_format_2_learns_where_its_concave_polygons_are_cut():
    """It has two pentagons of three triangles, and each cut is an edge of two of those."""
    marks = tb.World.load(GOLDEN / "bodies-2.tumble")._storage.used("vertices")["internal_edges"]
    assert np.count_nonzero(marks == DIAGONAL) == 2 * 2 * 2
