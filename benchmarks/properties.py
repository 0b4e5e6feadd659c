"""The cost of every property of every kind of body and joint, found by introspection."""

import inspect
import time
import timeit
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np

import tumble as tb
from benchmarks.report import figure, print_table

UNIT = "np.array((1.0, 2.0))"
READ, WRITE = 3, 6


def _bob(world: tb.World, x: float = 0.0) -> tb.Body:
    return world.add_circle((x, 3), 0.2)


def _jointed(world: tb.World) -> tb.Body:
    return world.add_hinge(None, _bob(world), at=(0.5, 3)).b


def _piled(world: tb.World) -> tb.Body:
    return world.add_circles([(i % 10, 0.5 + i // 10) for i in range(30)], 0.5)[0]


def _string(world: tb.World) -> tb.Joint:
    pulley = world.add_hinge(None, world.add_circle((0, 5), 0.3)).b
    return world.add_string(_bob(world, -0.3), _bob(world, 0.3), over=[pulley])


_FILTERS: dict[str, Any] = {"layer": "a", "ignores": ["b", "c"], "group": 1}
_MOTOR: dict[str, Any] = {"limits": (-1, 1), "motor_speed": 1}
_SUBJECTS: dict[str, Callable[[tb.World], Any]] = {
    "circle": lambda w: w.add_circle((0, 0.5), 0.5, name="ball", color="red", **_FILTERS),
    "static box": lambda w: w.add_box((0, 3), (1, 1), kind="static"),
    "concave polygon": lambda w: w.add_polygon([(0, 0), (2, 0), (2, 1), (1, 0.4), (0, 1)]),
    "compound of 3": lambda w: w.add_compound([w.add_box((x, 0.5), (1, 1)) for x in range(3)]),
    "ball with drag": lambda w: w.add_circle((0, 900), 0.5, drag=tb.SphereDrag()),
    "body on a hinge": _jointed,
    "body on a string": lambda w: _string(w).b,
    "body in a pile of 30": _piled,
    "hinge": lambda w: w.add_hinge(None, _bob(w), (0.5, 3), max_torque=1, stiffness=1, **_MOTOR),
    "slider": lambda w: w.add_slider(None, _bob(w), max_force=1, **_MOTOR),
    "wheel": lambda w: w.add_wheel(None, _bob(w), stiffness=99, max_torque=1, **_MOTOR),
    "weld": lambda w: w.add_weld(None, _bob(w)),
    "rod": lambda w: w.add_rod(None, _bob(w), at_a=(0.5, 4)),
    "rope": lambda w: w.add_rope(None, _bob(w), at_a=(0.5, 4), min_length=0.1),
    "spring": lambda w: w.add_spring(None, _bob(w), at_a=(0.5, 4), stiffness=99),
    "grab": lambda w: w.grab(_bob(w)),
    "bead": lambda w: w.add_bead(_bob(w), w.add_arc((0, 4), 1)),
    "string": _string,
    "gear": lambda w: w.add_gear(w.add_hinge(None, _bob(w)), w.add_hinge(None, _bob(w, 1))),
}
_OTHER_VALUES = {
    **{"kind": "kinematic", "name": "other", "layer": "d", "ignores": ("b",), "group": 2},
    **{"color": (0, 0, 255), "drag": tb.LinearDrag(0.1), "friction": 0.4},
    **{"break_force": 1e9, "break_torque": 1e9},
}


def _scene(subject: str) -> dict[str, Any]:
    world = tb.World(sleep=False)
    world.add_ground()
    handle = _SUBJECTS[subject](world)
    for _ in range(5):
        world.step()
    return {"world": world, "handle": handle, "np": np}


def _repeated(statement: str, names: dict[str, Any]) -> float:
    timer = timeit.Timer(statement, timer=time.thread_time, globals=names)
    timer.timeit(1)  # which may load a kernel
    number = 1000 if timer.timeit(1) < 2e-5 else 10
    return min(timer.repeat(7, number)) / number


def _after_a_step(statement: str, names: dict[str, Any]) -> float:
    def once(timed: str) -> float:
        return median(timeit.repeat(timed, "world.step()", repeat=25, number=1, globals=names))

    return once(statement) - once("pass")


def _writing(subject: str, name: str) -> float | None:
    """To another value and back, so that each write changes something. None if it is refused."""
    names = _scene(subject)
    old = getattr(names["handle"], name)
    old = tuple(old.tolist()) if isinstance(old, np.ndarray) else old
    new = not old if isinstance(old, bool) else 1.001 * old if isinstance(old, float) else old
    names |= {"old": old, "new": _OTHER_VALUES.get(name, new)}
    try:
        return _repeated(f"handle.{name} = new; handle.{name} = old", names) / 2
    except (AttributeError, tb.InputError):
        return None


def _worst(seconds: dict[str, float | None], unit: float, limit: float) -> str:
    """The dearest, and all others that are over the limit."""
    costs = sorted(((cost / unit, name) for name, cost in seconds.items() if cost), reverse=True)
    shown = [costs[0], *(one for one in costs[1:] if one[0] > limit)]
    return ", ".join(f"`{name}` {figure(cost)}" for cost, name in shown)


def _rows() -> Iterator[list[str]]:
    for subject in _SUBJECTS:
        names = _scene(subject)
        found = inspect.getmembers_static(type(names["handle"]), inspect.isdatadescriptor)
        public = [name for name, _ in found if not name.startswith("_")]
        unit = _repeated(UNIT, names)
        yield [
            subject,
            str(len(public)),
            _worst({x: _repeated(f"handle.{x}", names) for x in public}, unit, READ),
            _worst({x: _writing(subject, x) for x in public}, unit, WRITE),
            _worst({x: _after_a_step(f"handle.{x}", names) for x in public}, unit, WRITE),
            figure(_repeated("world.step()", names) / unit),
        ]


def report_properties() -> None:
    note = (
        f"In the same unit: the dearest of each handle, and all over the limit of {READ} for a "
        f"read or {WRITE} for a write or for the first read after a step. That one finds the "
        "processor's cache cold, and solves for the forces of the instant if it needs them."
    )
    header = ["handle", "properties", "read", "write", "first read after a step", "the step"]
    print_table("Every property", note, header, _rows())
