"""The tables that a scene can hold, and the call that each one makes."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tumble._checks import POSITIVE, number
from tumble._colors import Color
from tumble.air.drag import LinearDrag, QuadraticDrag, SphereDrag, TableDrag, TerminalDrag
from tumble.air.fluid import FLUIDS, Fluid
from tumble.errors import InputError
from tumble.scenes.keywords import Table, blame, check_keys, check_known, keywords_of, lower_keys
from tumble.world.bodies.body import Body
from tumble.world.world import World


@dataclass(frozen=True)
class RunSettings:
    """The `[run]` table: the arguments of `World.run`."""

    duration: float = 5.0
    dt: float = 1 / 60
    record_every: float | None = None
    forces: Sequence[str] | None = None
    follow: Sequence[str] | None = None

    def __post_init__(self) -> None:
        for name in "duration", "dt", "record_every":
            if (value := getattr(self, name)) is not None:
                number(name, value, POSITIVE)


@dataclass(frozen=True)
class PictureSettings:
    """The `[picture]` table: options that all three views take."""

    region: Sequence[float] | None = None
    background: Color | None = None

    def __post_init__(self) -> None:
        if self.region is not None or self.background is not None:
            from tumble.draw import theme  # loads Matplotlib
            from tumble.draw.scene import framing

            if self.region is not None:
                framing.chosen_view(self.region)
            if self.background is not None:
                theme.checked_rgba("background", self.background)


def _apply_impulse(
    world: World, body: Body, impulse: Any, at: Any = None, time: float | None = None
) -> None:
    body.apply_impulse(impulse, at, time)


SETTINGS: dict[str, Callable[..., object]] = {
    "world": World,
    "run": RunSettings,
    "picture": PictureSettings,
}
"""Tables that appear at most once."""

ADDITIONS: dict[str, Callable[..., object]] = {
    name.removeprefix("add_"): method
    for name, method in inspect.getmembers(World, inspect.isfunction)
    if name.startswith("add_") and name not in ("add_field", "add_prefab")  # these take objects
}
"""Every `World.add_*` method is a table."""

JOINTS = [name for name, call in ADDITIONS.items() if "a" in inspect.signature(call).parameters]
"""The additions that join a body `a` to a body `b`."""

SANDS = ["sand", "emitter"]
"""The additions that come after the bodies, since sand fills what those leave free."""

ACTIONS: dict[str, Callable[..., object]] = {
    "pair": World.set_pair,
    "impulse": _apply_impulse,
    "kick": World.kick,
}
"""Tables that act on the finished world."""

TABLES = SETTINGS | ADDITIONS | ACTIONS

_DRAG_LAWS: dict[str, Callable[..., object]] = {
    "linear": LinearDrag,
    "quadratic": QuadraticDrag,
    "sphere": SphereDrag,
    "table": TableDrag,
    "terminal": TerminalDrag,
}
_LAW_OF_KEY = {"c": "quadratic", "speeds": "table", "speed": "terminal", "fluid": "sphere"}


def keywords_of_table(name: str) -> dict[str, bool]:
    keywords = keywords_of(TABLES[name])
    keywords.pop("world", None)  # the scene supplies it
    if name in JOINTS:
        keywords["a"] = False  # TOML has no None, so the fixed world is an end left out
    return keywords


def arguments(table: Table) -> Table:
    """The table's values as Python takes them."""
    return {key: _CONVERTERS.get(key, _unchanged)(value) for key, value in table.items()}


def _unchanged(value: object) -> object:
    return value


def _lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _fraction(value: object) -> object:
    """TOML has no arithmetic, and a step is usually one over a rate: dt = "1/240"."""
    try:
        return float(Fraction(value.replace(" ", ""))) if isinstance(value, str) else value
    except (ValueError, ArithmeticError):
        raise InputError(f'{value!r} is not a time. Give seconds, as 0.01 or "1/60".') from None


def _drag(value: object) -> object:
    if _lower_case(value) == "none":  # TOML has no None, and sand has drag unless told otherwise
        return None
    if isinstance(value, str | int | float | list):
        raise InputError(f"drag is {value!r}. Give a law's values, as in drag = {{ b = 0.2 }}.")
    if not isinstance(value, dict):
        return value
    with blame("drag"):
        table = lower_keys(value)
        implied = next((law for key, law in _LAW_OF_KEY.items() if key in table), "linear")
        law: Any = _lower_case(table.pop("law", implied))
        check_known(law, _DRAG_LAWS, "law")
        check_keys(table, keywords_of(_DRAG_LAWS[law]) | {"law": False})
        return _DRAG_LAWS[law](**arguments(table))


def _fluid(value: Any) -> object:
    if isinstance(value, dict):
        check_keys(lower_keys(value), keywords_of(Fluid))
        return Fluid(**lower_keys(value))
    check_known(str(value).lower(), FLUIDS, "fluid")
    return FLUIDS[value.lower()]


_CONVERTERS: dict[str, Callable[[object], object]] = {
    "drag": _drag,
    "fluid": _fluid,
    "kind": _lower_case,
    "dt": _fraction,
    "record_every": _fraction,
}
