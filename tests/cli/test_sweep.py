import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tumble.cli import main

FALLING_SAND = """
[run]
duration = 0.5

[[sand]]
name = "pair"
positions = [[0, 10], [1, 12]]
radius = [0.1, 0.1]
drag = "none"
"""


@pytest.fixture
def sweep(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line):
        status = main(["sweep", "--workers", "1", *line.split()])
        return status, *capsys.readouterr()

    return call


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("out", "read"),
    [
        ("t.csv", pd.read_csv),
        ("t.xlsx", pd.read_excel),
        ("t.parquet", pd.read_parquet),
        ("folder", pd.read_parquet),
    ],
)
def test_throws_reach_each_kind_of_output(sweep, out, read):
    status, printed, _ = sweep(f"throw --vary angle_deg=10:89:1 --set speed=20 --out {out}")
    table = read(out)
    assert (status, "80 rows" in printed, files()) == (0, True, [out])
    assert list(table) == ["angle_deg", "range", "air_time", "apex", "error"]
    assert table["range"].tolist() == approx(400 * np.sin(np.radians(range(20, 180, 2))) / 9.81)


def test_drag_and_wind_reach_the_throw(sweep):
    sweep("throw --vary wind=-5,5 --set speed=18 --set c=0.1 --measure range")
    assert pd.read_csv("throw-sweep.csv")["range"].tolist() == approx([4.6148444563, 17.2985412125])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("5:1:-2", [5, 3, 1]),
        ("1:2:0.4", [1, 1.4, 1.8]),
        ("1/2,2e1", [0.5, 20]),
    ],
)
def test_steps_are_exact_and_include_the_end(sweep, values, expected):
    sweep(f"throw --vary speed={values} --out t.parquet")
    assert pd.read_parquet("t.parquet")["speed"].tolist() == expected


def test_each_sample_is_run_with_each_listed_value(sweep):
    sweep("throw --vary mass=1,2 --vary speed=10:18 --samples 8")
    table = pd.read_csv("throw-sweep.csv")
    assert table["mass"].tolist() == [1, 2] * 8
    assert sorted(table["speed"][::2].astype(int)) == list(range(10, 18))


def test_a_scene_gives_its_final_and_highest_position(sweep):
    sweep("ball --vary ball.mass=1,2 --measure ball.final_position,ball.max_y")
    light, heavy = pd.read_csv("ball-sweep.csv").to_dict("records")
    assert (light["ball.final_x"], light["ball.final_y"]) == approx((10.1631443574, 0.1), abs=1e-3)
    # The apex is at most half a step from the nearest one.
    assert light["ball.max_y"] == approx(4.25992944561, abs=9.8 / 8 / 60**2)
    assert heavy["ball.max_y"] > light["ball.max_y"]


def test_sand_and_energy_are_measured(sweep):
    Path("s.toml").write_text(FALLING_SAND)
    names = "pair.final_y,sand.max_top,sand.min_bottom,pair.final_count,energy.min_kinetic"
    sweep(f"s.toml --vary world.gravity=8 --measure {names} --measure pair.final_speed")
    found = pd.read_csv("s-sweep.csv").iloc[0, 1:-1].tolist()
    assert found == approx([10, 12.1, 8.9, 2, 0, 4], abs=1e-4)


def test_a_changed_scene_is_refused_until_the_user_keeps_its_rows(sweep):
    scene = Path("s.toml")
    scene.write_text('[[circle]]\nname = "ball"\nposition = [0, 0]\nradius = 1\n')
    line = "s.toml --vary ball.mass=0,1 --json"
    status, printed, _ = sweep(line)
    assert (status, json.loads(printed)["failed"]) == (1, 1)
    assert "mass is 0" in pd.read_csv("s-sweep.csv")["error"][0]

    scene.write_text(f"# Only a comment.\n{scene.read_text()}")
    assert json.loads(sweep(line)[1])["kept"] == 1
    scene.write_text(scene.read_text().replace("radius = 1", "radius = 2"))
    assert "different function or scene" in sweep(line)[2]
    assert json.loads(sweep(f"{line} --keep-finished")[1])["kept"] == 1


def test_a_file_is_replaced_only_when_asked(sweep):
    Path("t.csv").write_text("mine")
    assert "--overwrite" in sweep("throw --vary speed=1 --out t.csv")[2]
    assert Path("t.csv").read_text() == "mine"
    assert sweep("throw --vary speed=1 --out t.csv --overwrite")[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("throw --vary speed", "FIRST:LAST:STEP"),
        ("throw --vary speed=1:5", "needs --samples"),
        ("throw --vary speed=1:5:0", "never get there"),
        ("throw --vary speed=1:inf:1", "'inf' is not a number"),
        ("throw --vary speed=1:1e13:1", "longer steps"),
        ("throw --vary speed=1,,2", "spare comma"),
        ("throw --vary speed=1,fast", "holds 'fast'"),
        ("throw --vary speed=1 --vary speed=2", "varied twice"),
        ("throw --vary speed=1 --set speed=2", "both varied and set"),
        ("throw --vary speed=1,2 --samples 4", "needs a range"),
        ("throw --vary angle=10,20", "Did you mean 'angle_deg'"),
        ("throw --vary angle_deg=10,20", "needs a speed"),
        ("throw --vary speed=1 --set mass=-1", "mass is -1"),
        ("throw --vary speed=1 --set b=1 --set c=1", "Choose one"),
        ("throw --vary speed=1 --measure rang", "Did you mean 'range'"),
        ("throw --vary speed=1:2000:1 --vary mass=1:600:1 --out t.xlsx", "1,200,000 rows"),
        ("throw --vary speed=1 --out t.txt", ".csv or .parquet or .xlsx"),
        ("ball --vary bal.mass=1,2", "Did you mean 'ball'"),
        ("ball --vary ball.velocity=[1,2],[3,4]", "ball.velocity.x"),
        ("ball --vary ball.mass=1 --measure ball.height", "ball.max_Q"),
        ("ball --vary ball.mass=1 --measure sand.max_top", "unknown name 'sand'"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(sweep, line, message):
    status, _, error = sweep(line)
    assert (status, error.count("\n"), files()) == (1, 1, [])
    assert message in error


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from tumble.cli import main\n"
        "for command in 'sweep', 'paper': main([command, '--help'])\n"
        "sys.exit(len({'numba', 'pandas', 'matplotlib', 'jax'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("job", "line"),
    [
        ("throw", "--vary speed=-1,10,20 --set c=0.01"),
        (
            "ball",
            "--vary ball.mass=-1,1,2 --measure ball.max_y,ball.final_x --set run.duration=0.5",
        ),
    ],
)
def test_a_sweep_that_the_first_release_began_resumes(sweep, monkeypatch, job, line):
    monkeypatch.setattr("tumble.lab.sweeping.sweep.version", lambda _: "0.1.0")
    folder = shutil.copytree(Path(__file__).with_name("golden") / f"{job}-sweep-1", "rows")
    before = pd.read_parquet(folder)
    assert "different function or scene" in sweep(f"{job} {line}5 --out rows")[2]
    summary = json.loads(sweep(f"{job} {line} --out rows --json")[1])
    assert (summary["kept"], summary["failed"]) == (2, 1)
    pd.testing.assert_frame_equal(pd.read_parquet(folder)[1:], before[1:])


def test_an_option_that_is_no_number_is_named_with_its_value(sweep):
    status, _, err = sweep("throw --vary speed=1,2 --seed 0,5")
    assert (status, "'--seed'" in err, "'0,5'" in err) == (2, True, True)
