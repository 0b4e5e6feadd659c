import re
from pathlib import Path

import pytest

from tumble import InputError, NotFoundError
from tumble.scenes.scene import load_scene
from tumble.scenes.tables import TABLES, keywords_of_table

MANUAL = (Path(__file__).parents[2] / "docs" / "scenes.md").read_text(encoding="utf-8")
BALL = '[[circle]]\nname = "ball"\nposition = [0, 10]\nradius = 0.5\n'


@pytest.mark.parametrize("text", re.findall(r"```toml\n(.*?)```", MANUAL, re.S), ids=len)
def test_the_manuals_scenes_run(load, text):
    run = load(text).run()
    assert run.energy.total[-1] < run.energy.total[0]


@pytest.mark.parametrize("table", TABLES)
def test_the_manual_names_every_table_and_key(table):
    assert f"[{table}]" in MANUAL
    assert [key for key in keywords_of_table(table) if f"`{key}`" not in MANUAL] == []


def test_world_and_run_tables_reach_the_simulation(load):
    scene = load(BALL + '[world]\ngravity = 2\n[run]\nduration = 3\nrecord_every = "1/2"')
    assert (scene.name, scene.title) == ("mine", "mine")
    run = scene.run()
    assert run.time == pytest.approx([0, 0.5, 1, 1.5, 2, 2.5, 3])
    assert run["ball"].position[:, 1] == pytest.approx(10 - run.time**2)


@pytest.mark.parametrize("drag", ["{ b = 20 }", '{ law = "linear", b = 20 }'])
def test_drag_gives_the_terminal_speed(load, drag):
    run = load(f"{BALL}mass = 2\ndrag = {drag}").run()
    assert run["ball"].velocity[-1] == pytest.approx([0, -2 * 9.81 / 20])


def test_an_impulse_may_come_before_its_body(load):
    scene = load(f'[impulse]\nbody = "ball"\nimpulse = [6, 0]\n{BALL}mass = 2')
    assert scene.world["ball"].velocity == pytest.approx([3, 0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_saved_by_any_editor_read_alike(load, encoding, newline):
    scene = load(f'title = "Wurf ±5° 球"\n{BALL}'.replace("\n", newline).encode(encoding))
    assert scene.title == "Wurf ±5° 球"
    assert scene.world["ball"].position == pytest.approx([0, 10])


def test_letter_case_matters_only_in_names(load):
    scene = load('[[Circle]]\nNAME = "Ball"\nPosition = [0, 1]\nRadius = 1\nKind = "Static"')
    assert scene.run()["Ball"].position[-1] == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BALL + "fricton = 1", "[[circle]] 'ball': unknown key 'fricton'. Did you mean 'friction'"),
        (BALL + "zzz = 1", "unknown key 'zzz'. Use one of: position, radius"),
        (BALL + "[[circel]]", "unknown table 'circel'. Did you mean 'circle'?"),
        (BALL + "[world]\ngravty = 1", "[world]: unknown key 'gravty'. Did you mean 'gravity'?"),
        (BALL + "[[circle]]\nradius = 1", "[[circle]] number 2: 'position' is missing"),
        ("gravity = 1\n" + BALL, "'gravity' is outside any table. Put it under [world]."),
        ("ground = true\n" + BALL, "ground is True, not a table"),
        (BALL + 'title = "x"', "Move it above the first table"),
        ("title = 3\n" + BALL, "title is 3"),
        (BALL + "[[run]]\n[[run]]", "there are 2 run tables"),
        (BALL + "Radius = 2", "'Radius' is given twice"),
        (BALL + "drag = 0.2", "drag = { b = 0.2 }"),
        (BALL + "drag = { bb = 1 }", "drag: unknown key 'bb'. Did you mean 'b'?"),
        (BALL + 'drag = { law = "liner", b = 1 }', "Did you mean 'linear'?"),
        (BALL + "mass = -3", "-3"),
        (BALL + "mass = nan", "nan"),
        (BALL + BALL, "'ball'"),
        (BALL + '[impulse]\nbody = "bal"\nimpulse = [1, 0]', "'ball'"),
        (BALL + '[run]\ndt = "1/0"', "[run]: '1/0' is not a time"),
        (BALL + "[run]\nduration = -1", "[run]: duration"),
        (BALL + "mass = 1,5", "(at line 5, column 9) in 'mass = 1,5'. Write numbers as 0.5"),
        (BALL + "mass =\xa01", "Retype the no-break space"),
        (BALL + "color = “red”", "Retype the left double quotation mark"),
        ("[circle]\n[circle]\n", "double brackets"),
        ("", "the scene has no bodies"),
        (f"{BALL}# 60°".encode("cp1252"), "line 5 is not UTF-8 text. Save the file as UTF-8."),
    ],
)
def test_a_fault_is_one_line_that_names_the_file(load, content, message):
    with pytest.raises(InputError, match=rf"^.*mine\.toml: .*{re.escape(message)}.*$"):
        load(content).run()


def test_a_missing_scene_suggests_a_built_in_or_a_file(tmp_path):
    with pytest.raises(NotFoundError, match="Did you mean 'pyramid'"):
        load_scene("piramid")
    (tmp_path / "ramp.toml").touch()
    with pytest.raises(NotFoundError, match=r"Did you mean '.*ramp\.toml'"):
        load_scene(tmp_path / "ramp")
    with pytest.raises(InputError, match="cannot be read"):
        load_scene(tmp_path)
