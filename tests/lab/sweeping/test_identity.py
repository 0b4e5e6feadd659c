import importlib
import os
import subprocess
import sys

import pytest

import tumble as tb
from tumble.lab.sweeping.identity import Identity

NOTEBOOK = """
import dataclasses, functools, re
import numpy as np
import pandas as pd
import tumble as tb

GRAVITY = 9.81
WORDS = {"sand", "air", "water"}
TABLE = pd.DataFrame({"depth": [1.5, 2.5]})
WEIGHTS = np.linspace(0, 1, 5000)
DRAG = tb.LinearDrag(0.2)
PATTERN = re.compile("ball")
UNUSED = 1
WORLD = tb.World()
WORLD.add_circle((0, 5), radius=0.25)
WORLD.add_sand(region=(0, 0, 0.1, 0.1), seed=11)
WORLD.step()

@dataclasses.dataclass
class Bed:
    grains: int = 100

    @property
    def depth(self):
        return self.grains / 7

@functools.cache
def helper(x, power=2):
    return helper(x - 1) if x > 90 else x**power

def make(scale):
    def row(x, shift):
        # a comment
        used = [GRAVITY for _ in WORDS], TABLE, WEIGHTS, DRAG, PATTERN, WORLD, Bed().depth
        return {"y": scale * helper(x) + np.sin(x) + (x in {"a", "b", "c"})}
    return row

function = functools.partial(make(3), shift=40)
"""


def digest(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return Identity(names["function"]).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("9.81", "1.62"),
        ('"water"', '"oil"'),
        ("2.5]", "2.6]"),
        ("linspace(0, 1,", "linspace(0, 2,"),
        ("Drag(0.2)", "Drag(0.3)"),
        ('"ball"', '"box"'),
        ("radius=0.25", "radius=0.5"),
        ("seed=11", "seed=12"),
        ("= 100", "= 200"),
        ("/ 7", "/ 8"),
        ("power=2", "power=3"),
        ("x**power", "x*power"),
        ("np.sin", "np.cos"),
        ("make(3)", "make(4)"),
        ("shift=40", "shift=41"),
    ],
)
def test_whatever_a_function_uses_is_a_part_of_it(old, new):
    assert digest(NOTEBOOK.replace(old, new)) != digest(NOTEBOOK)


@pytest.mark.parametrize(
    ("old", "new"),
    [("# a comment", '"""A docstring."""'), ("def make", "\n\ndef make"), ("D = 1", "D = 2")],
)
def test_what_cannot_change_a_result_is_not(old, new):
    assert old in NOTEBOOK
    assert digest(NOTEBOOK.replace(old, new)) == digest(NOTEBOOK)


def test_it_is_the_same_in_every_run_of_python():
    script = f"""{NOTEBOOK}
from tumble.lab.sweeping.identity import Identity
print(Identity(function).digest)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second


def test_the_users_own_module_is_followed_and_goes_to_the_workers(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_physics.py").write_text("G = 10\ndef weight(mass):\n    return G * mass\n")
    physics = importlib.import_module("my_physics")
    (tmp_path / "my_physics.py").unlink()

    def run():
        function = lambda mass: {"weight": physics.weight(mass)}  # noqa: E731
        return tb.sweep(function, {"mass": [2]}, out=tmp_path / "runs", workers=2)

    assert run()["weight"].tolist() == [20]
    physics.G = 9.81
    with pytest.raises(tb.InputError, match="different function"):
        run()
