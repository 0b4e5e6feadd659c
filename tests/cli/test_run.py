import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from tumble.cli import main
from tumble.scenes.scene import Scene

SHORT = ["--duration", "0.1"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_run_writes_five_files_and_can_be_repeated(capsys):
    assert main(["run", "ball", *SHORT]) == 0
    assert "in tumble-ball" in capsys.readouterr().out
    for name, kind in [("trajectory.png", "PNG"), ("strobe.png", "PNG"), ("animation.gif", "GIF")]:
        with Image.open(Path("tumble-ball", name)) as image:
            assert image.format == kind
    assert Path("tumble-ball/replay.html").read_text("utf-8").startswith("<!doctype html>")

    settings = ["--set", "ball.heading_deg=60", "--set", "ball.drag=none"]
    assert main(["run", "ball", *SHORT, *settings, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["bodies"]["ball"]["position"][0] == pytest.approx(8 * 0.5 * 0.1)
    assert summary["energy"] == pytest.approx({"start": 32 + 9.8 * 1.5, "end": 32 + 9.8 * 1.5})
    assert pd.read_csv("tumble-ball/recording.csv").x.tolist() == pytest.approx([0, 0.4])


def test_chosen_forces_are_graphed_and_tabled_and_go_with_their_run():
    Path("mine.toml").write_text(
        '[circle]\nname = "bob"\nposition = [0, 0]\nradius = 0.1\nmass = 2\n'
        '[rope]\nname = "=rope"\nb = "bob"\nat_a = [0, 1]'
    )
    assert main(["run", "mine.toml", *SHORT, "--forces", "=rope", "--graphs"]) == 0
    table = pd.read_csv("tumble-mine/forces.csv")
    assert table["'=rope.tension"].tolist() == pytest.approx([2 * 9.81] * 7, rel=1e-4)
    pictures = [Path("tumble-mine", name) for name in ("forces.png", "graphs.png")]
    assert all(path.exists() for path in pictures)
    assert main(["run", "mine.toml", *SHORT]) == 0
    assert not list(Path("tumble-mine").glob("forces.*"))
    assert not any(path.exists() for path in pictures)


def test_a_world_in_pixels_is_not_summed_up_in_metres(capsys):
    assert main(["run", "ball", *SHORT, "--set", "world.gravity=900"]) == 0
    assert not {"(m)", "(m/s)", "J"} & set(capsys.readouterr().out.split())


def test_users_text_is_printed_as_written(capsys):
    Path("mine.toml").write_text(
        'title = "[/bold] :smile:"\n[circle]\nname = "[red]a"\nposition = [0, 0]\nradius = 1'
    )
    assert main(["run", "mine.toml", *SHORT, "--out", "[blue]"]) == 0
    out = capsys.readouterr().out
    assert all(text in out for text in ("[/bold] :smile:", "[red]a", "in [blue]"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["rnu"], 2, "'rnu'"),
        (["run"], 2, "See 'tumble run --help'"),
        (["run", "ball", "--ot", "x"], 2, "--out"),
        (["run", "ball", "--duration", "long"], 1, "'long'"),
        (["run", "bal"], 1, "Did you mean 'ball'?"),
        (["run", "[/b]\nall"], 1, "[/b] all"),
        (["run", "ball", "--set", "ball.mass"], 1, "KEY=VALUE"),
        (["run", "ball", "--set", "ball.mass=-1"], 1, "mass"),
        (["run", "ball", "--set", "title=\udce9"], 1, "UTF-8"),
        (["run", "ball", "--duration", "0"], 1, "duration is 0"),
        (["run", "ball", "--duration", "nan"], 1, "duration"),
        (["run", "ball", "--duration", "1e10"], 1, "record_every"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(capsys, arguments, status, message):
    assert main(arguments) == status
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert list(Path().iterdir()) == []


def test_a_users_file_is_refused_before_simulating(capsys, monkeypatch):
    monkeypatch.setattr(Scene, "run", lambda *_, **__: pytest.fail("it simulated"))
    Path("strobe.png").write_text("mine")
    assert main(["run", "ball", "--out", "."]) == 1
    assert "strobe.png exists" in capsys.readouterr().err
    assert Path("strobe.png").read_text() == "mine"


def test_ctrl_c_while_drawing_leaves_nothing(capsys, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("tumble.draw.save_strobe", interrupt)
    assert main(["run", "ball", *SHORT]) == 130
    assert capsys.readouterr().err.endswith("tumble: interrupted.\n")
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("arguments", [[], ["run", "--help"]])
def test_help_has_an_example_and_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tumble", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "tumble run ball\n" in result.stdout
    assert not any(name in result.stderr for name in ("numba", "numpy", "matplotlib"))


def test_sand_is_counted_and_drawn_under_the_scenes_sky(capsys):
    assert main(["run", "sand", *SHORT]) == 0
    assert "ends with 1,000 grains" in capsys.readouterr().out
    with Image.open("tumble-sand/animation.gif") as gif:
        assert gif.convert("RGB").getpixel((gif.width // 2, gif.height // 3)) == (135, 206, 235)
    assert main(["run", "sand", *SHORT, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sands"][0]["grains"] == {"start": 1000, "end": 1000}


@pytest.mark.parametrize("setting", ["picture.background=skye", "picture.region=0,0,0,1"])
def test_a_bad_picture_is_refused_with_its_table(capsys, setting):
    assert main(["run", "ball", "--set", setting]) == 1
    assert "[picture]" in capsys.readouterr().err
