"""`tumble fit` on files of simulated tracks."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pytest import approx

from benchmarks.fitting.experiments import collision, pendulum, slope, spring
from benchmarks.fitting.throws import Experiment
from tumble.cli import main
from tumble.cli.fit.options import as_options
from tumble.draw.encoders.mp4 import write_video

THROW = Experiment(noise=0.001).track()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, factor=1, header="t,x,y"):
    Path(name).parent.mkdir(exist_ok=True)
    rows = np.column_stack([THROW.time, THROW.position * factor])
    np.savetxt(name, rows, "%.6f", ",", header=header, comments="")


def test_one_track_gets_a_report_a_figure_and_a_summary(capsys):
    write("ball.csv")
    assert main(["fit", "ball.csv", "--mass", "0.01", "--area", "0.004"]) == 0
    assert "Best: quadratic." in capsys.readouterr().out
    with Image.open("tumble-fit/ball.png") as image:
        assert image.format == "PNG"
    row = pd.read_csv("tumble-fit/summary.csv").iloc[0]
    assert (row.c, row.cd) == approx((0.001, 0.002 / 1.204 / 0.004), rel=0.01)
    assert row.c_low < row.c < row.c_high


def test_bad_file_in_a_folder_does_not_stop_the_rest(capsys):
    write("class/=good.csv")
    write("class/large.csv", factor=100)
    Path("class/bad.csv").write_text("t,x,y\n0,0,0\n0.1,1,oops\n0.2,2,2\n0.3,3,3\n")
    Path("class/photo.jpg").write_bytes(b"\xff\xd8")
    assert main(["fit", "class", "missing.txt"]) == 1
    out, err = capsys.readouterr()
    assert "--scale 0.01" in out
    assert ["bad.csv" in line or "missing.txt" in line for line in err.splitlines()] == [True] * 2
    table = pd.read_csv("tumble-fit/summary.csv")
    assert table.track.tolist() == ["'=good", "bad", "large", "missing"]
    assert table.error.notna().tolist() == [False, True, False, True]
    assert table.c.notna().tolist() == [True, False, False, False]


def test_files_with_the_same_stem_get_a_figure_each(capsys):
    write("a/007.csv")
    write("b/007.txt")
    assert main(["fit", "a", "b", "a/007.csv", "--json", "--start", "0.09", "--end", "1.01"]) == 0
    tracks = json.loads(capsys.readouterr().out)["tracks"]
    assert [track["figure"] for track in tracks] == ["007.png", "007-2.png"]
    assert tracks[0]["samples"] == 28
    assert tracks[0]["models"]["quadratic"]["coefficient"] == approx(0.1, rel=0.02)
    assert '"007"' in Path("tumble-fit/summary.csv").read_text()


def test_runs_are_listed_with_their_file_when_there_are_several_files(capsys):
    write("class/ball.csv")
    header, rows = Path("class/ball.csv").read_text().split("\n", 1)
    Path("class/pair.csv").write_text(f"Run 1\n{header}\n{rows}Run 2\n{header}\n{rows}")
    for source, labels in [
        ("class", ["ball", "pair.csv: Run 1", "pair.csv: Run 2"]),
        ("class/pair.csv", ["Run 1", "Run 2"]),
    ]:
        assert main(["fit", source]) == 0
        lines = capsys.readouterr().out.splitlines()[1:-1]
        assert [line.split("  ")[0] for line in lines] == labels


def test_a_folder_shows_gravity_if_it_was_fitted(capsys):
    write("class/earth.csv")
    write("class/half.csv", factor=0.5)
    assert main(["fit", "class", "--gravity", "fit"]) == 0
    out = capsys.readouterr().out
    shown = re.findall(r"(?<!= )\b(\d\.\d+) \(\d", out)
    assert "g (m/s²)" in out
    assert list(map(float, shown)) == approx([9.81, 4.905], rel=0.01)
    assert main(["fit", "class"]) == 0
    assert "g (m/s²)" not in capsys.readouterr().out


def test_it_can_be_repeated_in_place_but_spares_others_files(capsys):
    write("ball.csv")
    for _ in range(2):
        assert main(["fit", ".", "--out", "."]) == 0
    Path("summary.csv").write_text("mine")
    assert main(["fit", "ball.csv", "--out", "."]) == 1
    assert "has changed since" in capsys.readouterr().err
    assert Path("summary.csv").read_text() == "mine"


def test_reader_names_options_and_takes_them(capsys):
    np.savetxt("pixels.txt", THROW.position * (1000, -1000), "%.1f", "\t")
    assert main(["fit", "pixels.txt"]) == 1
    err = capsys.readouterr().err
    assert all(option in err for option in ("--columns", "--fps", "--scale", "--y-down"))
    assert not Path("tumble-fit").exists()
    options = ["--columns", "x,y", "--fps", "30", "--scale", "0.001", "--y-down"]
    assert main(["fit", "pixels.txt", *options, "--gravity", "fit", "--json"]) == 0
    (track,) = json.loads(capsys.readouterr().out)["tracks"]
    assert track["models"]["quadratic"]["gravity"] == approx(9.81, rel=0.01)


def write_experiment(name, case):
    rng = np.random.default_rng(1)
    setup = case(rng)
    tracks = [track[:90] for track in setup.tracks(rng, noise=0.001)]
    rows = np.column_stack([tracks[0].time, *(track.position for track in tracks)])
    Path(name).parent.mkdir(exist_ok=True)
    header = "t,x,y" if len(tracks) == 1 else "t,x1,y1,x2,y2"
    np.savetxt(name, rows, "%.6f", ",", header=header, comments="")
    return setup.truth


def test_folder_of_different_experiments_gives_one_table(capsys):
    cases = {"collision": collision, "pendulum": pendulum, "slope": slope, "spring": spring}
    truths = [write_experiment(f"class/{name}.csv", case) for name, case in cases.items()]
    write("class/throw.csv")
    assert main(["fit", "class"]) == 0
    assert "angular_frequency = " in capsys.readouterr().out
    table = pd.read_csv("tumble-fit/summary.csv")
    assert table.experiment.tolist() == [*cases, "throw"]
    for (_, row), truth in zip(table.iterrows(), truths, strict=False):
        name, value = next(iter(truth.items()))
        assert row[f"{name}_low"] <= row[name] == approx(value, rel=0.02)


def test_experiment_can_be_named(capsys):
    write_experiment("swing.csv", pendulum)
    for kind, words in ("throw", "not free flight"), ("slope", "The slope does not fit"):
        assert main(["fit", "swing.csv", "--experiment", kind]) == 0
        assert words in capsys.readouterr().out


def test_folder_of_videos_is_tracked_fitted_and_drawn_on_despite_a_bad_clip(capsys):
    def picture(time):
        y, x = np.ogrid[:96, :160]
        disc = np.clip(7.5 - np.hypot(x - 80 - 50 * np.cos(7 * time), y - 48), 0, 1)
        return (200 - disc[..., None] * (0, 120, 180)).astype(np.uint8)

    write("class/tracked.csv")
    write_video(Path("class/cart.mp4"), map(picture, np.arange(45) / 30), 30)
    for name in "broken.mov", "tracked.mov":
        Path("class", name).write_text("no video")
    marks = ["--at", "130,48", "--size", "14", "--scale", "1", "--out", "class"]
    for _ in range(2):  # the second time, it passes over the video that it wrote
        assert main(["fit", "class", *marks]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert "broken.mov" in line
        table = pd.read_csv("class/summary.csv", index_col="track")
        assert table.index.tolist() == ["broken", "cart", "tracked"]
    assert "tracked.mov was not tracked" in table.notes["tracked"]
    assert table.angular_frequency["cart"] == approx(7, rel=0.002)
    assert Path("class", table.overlay["cart"]).read_bytes()[4:8] == b"ftyp"

    Path("results").mkdir()
    for name in "summary.csv", "cart-fit.mp4", ".tumble-files.json":
        Path("class", name).rename(Path("results", name))
    assert main(["fit", "results"]) == 1
    assert "only the results of an earlier run" in capsys.readouterr().err


def test_beside_a_video_a_table_keeps_the_unit_that_it_states():
    write("class/metres.csv", header="t,x (m),y (m)")
    write("class/centimetres.csv", 100, "t,x (cm),y (cm)")
    write("class/pixels.csv", 250, "t,x (px),y (px)")
    write("class/unstated.csv", 250)
    Path("class/metres.mp4").write_text("tracked already")
    assert main(["fit", "class", "--scale", "0.004"]) == 0
    assert pd.read_csv("tumble-fit/summary.csv").c.tolist() == approx([0.1] * 4, rel=0.01)


def test_notes_with_the_name_of_a_video_do_not_stand_for_it(capsys):
    Path("carl.txt").write_text("string 80 cm, mass 50 g")
    Path("carl.mp4").write_text("no video")
    assert main(["fit", ".", "--at", "9,9", "--size", "9", "--scale", "1"]) == 1
    assert "carl.mp4 is not a video" in capsys.readouterr().err


def test_keywords_become_options():
    message = 'Pass fps=, y_down=True, scale=0.01 or columns="time=0,y=Top edge".'
    expected = "Pass --fps, --y-down, --scale 0.01 or --columns 'time=0,y=Top edge'."
    assert as_options(message) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "b.csv", "--radius", "0.1"], "Give --mass"),
        (["a.csv", "b.csv", "--gravity", "moon"], "'moon'"),
        (["a.csv", "b.csv", "--fps", "0"], "--fps is 0"),
        (["a.csv", "--start", "9"], "leave none of it"),
        (["a.csv", "--experiment", "sprig"], "Did you mean 'spring'"),
        (["a.csv", "--experiment", "collision"], "takes 2 tracks, not 1"),
        (["a.csv", "b.csv", "--scale-error", "3"], "--scale-error is 3"),
        (["empty"], "empty holds no"),
    ],
)
def test_mistake_is_one_line(arguments, message, capsys):
    write("a.csv")
    Path("empty").mkdir()
    assert main(["fit", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_help_has_an_example_and_loads_nothing_heavy():
    code = (
        "import sys; from tumble.cli import main; main(['fit', '--help']); "
        "assert not {'numba', 'scipy', 'matplotlib'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "tumble fit throw.txt" in done.stdout


def test_the_advice_for_a_slow_fall_in_one_coordinate_leads_to_its_acceleration(capsys):
    time = np.arange(30) / 20
    height = 1.2 - 0.6 * time**2 / 2 + np.random.default_rng(0).normal(0, 0.001, 30)
    np.savetxt("atwood.csv", np.column_stack([time, height]), "%.4f", ",", header="t,y")
    assert main(["fit", "atwood.csv"]) == 0
    assert "--experiment slope" in " ".join(capsys.readouterr().out.split())
    assert main(["fit", "atwood.csv", "--experiment", "slope"]) == 0
    assert pd.read_csv("tumble-fit/summary.csv").acceleration[0] == approx(0.6, rel=0.01)
