"""Each kind of joint as a few of the engine's constraints, and back again.

Settings are in users' terms, as a world's file holds them. Anchors and axes are in bodies' frames.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tumble._checks import Point
from tumble._engine.types.data import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    DISTANCE,
    EQUAL,
    GRIPS,
    LIFTED,
    LINK,
    LINKED,
    MOTOR,
    POINT,
    SLIDE,
    SLIDES,
    SPAN,
    SPRING,
    TERM,
)

Settings = dict[str, Any]
Part = tuple[tuple[Any, ...], dict[str, Any] | None]
"""A constraint: the fields that most have, and any others."""
Parts = dict[str, Part]
"""By name within the joint."""

SHARED = ("anchor_a", "anchor_b", "axis", "start_angle", "collide", "break_force", "break_torque")
"""The settings that every constraint of a joint holds."""
GRAB_RATE = 20.0
"""The share of the way to its target that a hand goes in a second."""

SHORTEST_SPAN = 1.02
"""The least gap between two centres, over that at which the span between them would vanish."""

_COORDINATES = {"angle": ANGLE, "slide": SLIDE, "span": SPAN}
_WRAPS = {"slides": SLIDES, "grips": GRIPS, "lifted": LIFTED}
_TERM = ("anchor_a", "anchor_b", "axis", "weight", "target", "radius_a", "radius_b", "bearing")


def part(
    kind: int,
    role: int,
    target: float = 0.0,
    speed: float = 0.0,
    max_force: float = 0.0,
    stiffness: float = 0.0,
    damping: float = 0.0,
    servo: float = 0.0,
    x: float = 0.0,
    y: float = 0.0,
    others: dict[str, Any] | None = None,
) -> Part:
    """`x` and `y` are an axis of its own, in place of the joint's."""
    return (kind, role, target, speed, max_force, stiffness, damping, servo, x, y), others


_POINT = part(POINT, EQUAL)


def parts_of(kind: str, settings: Settings) -> Parts:
    parts: Parts
    match kind:
        case "hinge":
            parts = {"point": _POINT}
            if "target_angle" in settings:
                parts["torsion"] = _torsion(settings)
            return _driven(parts, ANGLE, ANGLE, settings)
        case "weld":
            return {"point": _POINT, "square": _square(settings)}
        case "slider":
            parts = {"rail": _rail(settings), "square": _square(settings)}
            return _driven(parts, SLIDE, SLIDE, settings)
        case "wheel":
            parts = {"rail": _rail(settings), "spring": _spring(SLIDE, settings)}
            return _driven(parts, ANGLE, SLIDE, settings)
        case "spring":
            return {"distance": _spring(DISTANCE, settings, settings["length"])}
        case "rod" | "rope":
            role = EQUAL if kind == "rod" else AT_MOST
            parts = {"distance": part(DISTANCE, role, settings["length"])}
            if "min_length" in settings:
                parts["shortest"] = part(DISTANCE, AT_LEAST, settings["min_length"])
            return parts
        case "grab":
            hand = partial(part, SLIDE, MOTOR, max_force=settings["strength"], servo=GRAB_RATE)
            return {"x": hand(x=1.0), "y": hand(y=1.0), "steady": _spring(ANGLE, settings)}
        case "bead":
            held = part(SLIDE, EQUAL, others={"rides": True})
            return {"wire": held, "end": part(SLIDE, AT_LEAST, -1.0)}
    return _linkage(settings)


def settings_of(parts: dict[str, Any], slots: Sequence[int]) -> Settings:
    """From the constraints' rows as they are now."""
    if "link 0" in parts:
        return _linkage_settings(parts, slots)
    settings = {name: [*parts.values()][-1][name].tolist() for name in SHARED}
    for name, row in parts.items():
        if name == "torsion":
            settings["target_angle"] = row["target"] - row["start_angle"]
            settings |= {"servo_torque": row["max_force"]} if row["max_force"] else {}
        elif row["role"] == MOTOR:
            settings |= {"motor_speed": row["speed"], "strength": row["max_force"]}
        if row["role"] == SPRING:
            settings |= {"stiffness": row["stiffness"], "damping": row["damping"]}
        if name in ("distance", "shortest"):
            settings["length" if name == "distance" else "min_length"] = row["target"]
        if name == "lower":
            start = row["start_angle"] * (row["kind"] == ANGLE)
            settings["limits"] = row["target"] - start, parts.get("upper", row)["target"] - start
    return settings


def limit_parts(kind: int, limits: Point, start_angle: float) -> Parts:
    (low, high), start = limits, start_angle if kind == ANGLE else 0.0
    if low == high:
        return {"lower": part(kind, EQUAL, start + low)}
    return {"lower": part(kind, AT_LEAST, start + low), "upper": part(kind, AT_MOST, start + high)}


def _driven(parts: Parts, motor: int, limited: int, settings: Settings) -> Parts:
    """With the motor and the limits that it has, each on its coordinate."""
    if "strength" in settings:
        parts["motor"] = part(motor, MOTOR, 0.0, settings["motor_speed"], settings["strength"])
    if "limits" in settings:
        parts |= limit_parts(limited, settings["limits"], settings["start_angle"])
    return parts


def _spring(kind: int, settings: Settings, target: float = 0.0, most: float = 0.0) -> Part:
    return part(kind, SPRING, target, 0.0, most, settings["stiffness"], settings["damping"])


def _torsion(settings: Settings) -> Part:
    """With no stiffness, a servo is a motor that closes on its target as a hand does."""
    target = settings["start_angle"] + settings["target_angle"]
    most = settings.get("servo_torque", 0.0)
    if "stiffness" in settings:
        return _spring(ANGLE, settings, target, most)
    return part(ANGLE, MOTOR, target, max_force=most, servo=GRAB_RATE)


def _linkage(settings: Settings) -> Parts:
    """`ends` are places in the joint's list of bodies. The `hub` is a dynamic one."""
    terms, hub, parts = settings["terms"], settings["hub"], {}
    for number, end in enumerate(sorted({end for term in terms for end in term["ends"]} - {hub})):
        parts[f"link {number}"] = part(LINKED, LINK, others={"ends": (end, hub), "collide": True})
    parts["apart"] = part(LINKED, LINK, others={"ends": (0, 1)})  # it holds their `collide`
    for number, term in enumerate(terms):
        fields = {key: term[key] for key in ("ends", *_TERM) if key in term}
        fields |= {"wrap": _WRAPS[term.get("wrap", "slides")], "collide": True}
        parts[f"term {number}"] = part(_COORDINATES[term["kind"]], TERM, others=fields)
    for number, term in enumerate(terms):
        shortest = SHORTEST_SPAN * abs(term.get("radius_b", 0) - term.get("radius_a", 0))
        if shortest and len(set(term["ends"])) == 2:  # or an end could be drawn into a wheel
            fields = {key: term[key] for key in ("ends", "anchor_a", "anchor_b")} | {
                "collide": True
            }
            parts[f"stop {number}"] = part(DISTANCE, AT_LEAST, shortest, others=fields)
    return parts


def _linkage_settings(parts: dict[str, Any], slots: Sequence[int]) -> Settings:
    head, kinds, wraps = parts["link 0"], _reversed(_COORDINATES), _reversed(_WRAPS)
    terms = [
        {name: row[name].tolist() for name in _TERM}
        | {"ends": [slots.index(row["a"]), slots.index(row["b"])]}
        | {"kind": kinds[row["kind"]], "wrap": wraps[row["wrap"]]}
        for row in parts.values()
        if row["role"] == TERM
    ]
    return {name: head[name].tolist() for name in SHARED} | {
        "collide": all(row["collide"] for row in parts.values()),
        "hub": slots.index(head["b"]),
        "terms": terms,
    }


def _reversed(numbers: dict[str, int]) -> dict[int, str]:
    return {number: name for name, number in numbers.items()}


def _square(settings: Settings) -> Part:
    return part(ANGLE, EQUAL, settings["start_angle"])


def _rail(settings: Settings) -> Part:
    x, y = settings["axis"]
    return part(SLIDE, EQUAL, x=-y, y=x)
