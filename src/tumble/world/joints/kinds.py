"""Each kind of joint as a few of the engine's constraints, and back again.

Settings are in users' terms, as a world's file holds them. Anchors and axes are in bodies' frames.
"""

from typing import Any

from tumble._engine.types.data import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    DISTANCE,
    EQUAL,
    MOTOR,
    POINT,
    SLIDE,
    SPRING,
)

Settings = dict[str, Any]
Parts = dict[str, dict[str, Any]]
"""The fields of each constraint, by its name within the joint."""

SHARED = ("anchor_a", "anchor_b", "axis", "start_angle", "collide", "break_force", "break_torque")
"""The settings that every constraint of a joint holds."""
GRAB_RATE = 20.0
"""The share of the way to its target that a hand goes in a second."""

_POINT: Parts = {"point": {"kind": POINT, "role": EQUAL}}


def parts_of(kind: str, settings: Settings) -> Parts:
    square = {"square": {"kind": ANGLE, "role": EQUAL, "target": settings["start_angle"]}}
    match kind:
        case "hinge":
            return _POINT | _motor(ANGLE, settings) | _limits(ANGLE, settings)
        case "weld":
            return _POINT | square
        case "slider":
            return _rail(settings) | square | _motor(SLIDE, settings) | _limits(SLIDE, settings)
        case "wheel":
            sprung = _rail(settings) | {"spring": _spring(SLIDE, settings)}
            return sprung | _motor(ANGLE, settings) | _limits(SLIDE, settings)
        case "spring":
            return {"distance": _spring(DISTANCE, settings) | {"target": settings["length"]}}
        case "grab":
            servo = {
                "kind": SLIDE,
                "role": MOTOR,
                "servo": GRAB_RATE,
                "max_force": settings["strength"],
            }
            steady = _spring(ANGLE, settings)
            return {"x": servo | {"axis": (1, 0)}, "y": servo | {"axis": (0, 1)}, "steady": steady}
    role = {"rod": EQUAL, "rope": AT_MOST}[kind]
    return {"distance": {"kind": DISTANCE, "role": role, "target": settings["length"]}}


def settings_of(parts: dict[str, Any]) -> Settings:
    """From the constraints' rows as they are now."""
    settings = {name: [*parts.values()][-1][name].tolist() for name in SHARED}
    for name, row in parts.items():
        if row["role"] == MOTOR:
            settings |= {"motor_speed": row["speed"], "strength": row["max_force"]}
        if row["role"] == SPRING:
            settings |= {"stiffness": row["stiffness"], "damping": row["damping"]}
        if row["kind"] == DISTANCE:
            settings["length"] = row["target"]
        if name == "lower":
            start = row["start_angle"] * (row["kind"] == ANGLE)
            settings["limits"] = row["target"] - start, parts.get("upper", row)["target"] - start
    return settings


def _limits(kind: int, settings: Settings) -> Parts:
    if "limits" not in settings:
        return {}
    (low, high), start = settings["limits"], settings["start_angle"] * (kind == ANGLE)
    if low == high:
        return {"lower": {"kind": kind, "role": EQUAL, "target": start + low}}
    return {
        "lower": {"kind": kind, "role": AT_LEAST, "target": start + low},
        "upper": {"kind": kind, "role": AT_MOST, "target": start + high},
    }


def _motor(kind: int, settings: Settings) -> Parts:
    if "strength" not in settings:
        return {}
    speed, most = settings["motor_speed"], settings["strength"]
    return {"motor": {"kind": kind, "role": MOTOR, "speed": speed, "max_force": most}}


def _spring(kind: int, settings: Settings) -> dict[str, Any]:
    stiffness, damping = settings["stiffness"], settings["damping"]
    return {"kind": kind, "role": SPRING, "stiffness": stiffness, "damping": damping}


def _rail(settings: Settings) -> Parts:
    x, y = settings["axis"]
    return {"rail": {"kind": SLIDE, "role": EQUAL, "axis": (-y, x)}}
