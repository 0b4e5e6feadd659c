"""Changing one value of a scene, as `--set ball.heading_deg=60` does."""

import ast
import tomllib
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction

import numpy as np

from tumble.errors import InputError
from tumble.scenes.description import Description, Entry
from tumble.scenes.keywords import Table, blame, check_known
from tumble.scenes.tables import SETTINGS, keywords_of_table

_AXES = {"x": 0, "y": 1}
# Keys that say the same thing in other ways. The override wins over the file.
_REPLACES = {
    "velocity": ("speed", "heading_deg"),
    "angle": ("angle_deg",),
    "angle_deg": ("angle",),
    "mass": ("density",),
    "density": ("mass",),
    "limits": ("limits_deg",),
    "limits_deg": ("limits",),
}
_NOTATIONS: tuple[Callable[[str], object], ...] = (
    lambda text: tomllib.loads(f"value = {text}")["value"],
    ast.literal_eval,  # 1,2 and (1, 2) and .5
    lambda text: float(Fraction(text)),
)


def parse_settings(settings: Iterable[str]) -> dict[str, object]:
    """Overrides apply in order, so a repeated key takes its last place."""
    overrides: dict[str, object] = {}
    for key, value in map(parse_setting, settings):
        overrides.pop(key, None)
        overrides[key] = value
    return overrides


def parse_setting(setting: str) -> tuple[str, object]:
    """Split `KEY=VALUE`. The value is TOML, a Python literal, a fraction, `none`, or else text."""
    key, _, text = (part.strip() for part in setting.partition("="))
    if not key or not text:
        raise InputError(f"cannot set {setting!r}. Write KEY=VALUE, as in ball.heading_deg=60.")
    if any("\ud800" <= character <= "\udfff" for character in text):  # undecodable bytes
        raise InputError(f"cannot set {setting!r}. Switch the terminal and its locale to UTF-8.")
    if key.lower() == "title":
        return key, text
    if text.lower() == "none":
        return key, None
    for parse in _NOTATIONS:
        # Python's parser warns about some of the text that it goes on to refuse.
        with (
            warnings.catch_warnings(action="ignore"),
            suppress(ValueError, TypeError, SyntaxError, ArithmeticError, RecursionError),
        ):
            return key, parse(text)
    return key, text


def overridden(description: Description, overrides: Mapping[str, object]) -> Description:
    """A copy, with the overrides applied in order."""
    description = deepcopy(description)
    for key, value in overrides.items():
        with blame(f"cannot set {key}"):
            apply_override(description, str(key), value)
    return description


def apply_override(description: Description, path: str, value: object) -> None:
    """Set `target.key`, or `target.key.part`. None restores the key's default."""
    if path.lower() == "title":
        description.title = value
        return
    entry, rest = _find_target(description.entries, path)
    key, _, part = rest.lower().partition(".")
    check_known(key, keywords_of_table(entry.table), "key")
    values = entry.values
    if part:
        value = _with_part(values, key, part, value)
    if value is None:
        values.pop(key, None)
        return
    if key in ("speed", "heading_deg") and "velocity" in values:
        values |= _as_speed_and_heading(values.pop("velocity"))
    for replaced in _REPLACES.get(key, ()):
        values.pop(replaced, None)
    values[key] = value


def _find_target(entries: list[Entry], path: str) -> tuple[Entry, str]:
    """The entry that the start of `path` names, by its name or by its table, and the rest."""
    by_table: dict[str, list[Entry]] = {}
    for entry in entries:
        by_table.setdefault(entry.table, []).append(entry)
    names = [(entry.values.get("name"), entry) for entry in entries]
    named = {name: entry for name, entry in names if isinstance(name, str)}
    first, dot, rest = path.partition(".")
    if not dot:
        owners = [name for name, entry in named.items() if path in keywords_of_table(entry.table)]
        owners += [table for table in by_table if path in keywords_of_table(table)]
        example = f"{owners[0]}.{path}" if owners else "world.gravity"
        raise InputError(f"say whose it is, as in {example}.")
    if first not in SETTINGS:
        for name in sorted(named, key=len, reverse=True):  # a name may itself hold a dot
            if path.startswith(f"{name}."):
                _check_one_meaning(name, entries)
                return named[name], path.removeprefix(f"{name}.")
    if first.lower() not in by_table:
        for members, entry in names:
            if isinstance(members, list) and first in members:
                raise InputError(
                    f"{first!r} is one of many in {entry.place}. Give it its own table."
                )
        check_known(first, [*named, *by_table], "name or table")
    alike = by_table[first.lower()]
    if len(alike) > 1:
        raise InputError(f"there are {len(alike)} [[{first}]] tables. Pick one by its name.")
    return alike[0], rest


def _check_one_meaning(name: str, entries: list[Entry]) -> None:
    """A world lets a joint and a body share a name."""
    places = [entry.place for entry in entries if entry.values.get("name") == name]
    if len(places) > 1:
        raise InputError(f"{name!r} could be {' or '.join(places)}. Rename one of them.")


def _with_part(values: Table, key: str, part: str, value: object) -> object:
    whole = values.get(key)
    if key == "drag" and (whole is None or isinstance(whole, dict)):
        return {**(whole or {}), part: value}
    if not (isinstance(whole, list | tuple) and len(whole) == 2) or isinstance(whole[0], list):
        raise InputError(f"the scene gives no pair for {key}. Set all of it, without .{part}.")
    check_known(part, _AXES, "part")
    pair = list(whole)
    pair[_AXES[part]] = value
    return pair


def _as_speed_and_heading(velocity: object) -> Table:
    """So that setting one of the two keeps the other."""
    try:
        vx, vy = np.array(velocity, float).T
    except (ValueError, TypeError):
        raise InputError(f"the scene's velocity is {velocity!r}. Make it [vx, vy].") from None
    speed = np.hypot(vx, vy)
    if not speed.any():
        return {}  # a body at rest has neither to keep
    return {"speed": speed.tolist(), "heading_deg": np.degrees(np.arctan2(vy, vx)).tolist()}
