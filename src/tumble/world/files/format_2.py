"""Read world format 2, which held the records of release 0.1.0's engine, as a description.

Every name and number here is that release's, or format 3's, and so never changes.
"""

from typing import Any

import numpy as np

from tumble._archive.container import Arrays, Document, require
from tumble.world.bodies.polygon import diagonals

_PLAIN = {
    "bodies": "position angle velocity angular_velocity mass inertia size force torque "
    "next_force=step_force next_torque=step_torque just_unjoined=unjoined booked_energy",
    "shapes": "body radius sensor friction restitution rolling surface_speed one_way layer "
    "corners=vertex_count ignores=ignored_layers group=team is_ground=endless",
    "vertices": "point smooth_ends=seams",
    "contacts": "touching passing friction_force rolling_torque force1 force2 "
    + " ".join(
        f"{x}=manifold/{x}" for x in ("normal", "count", "point1", "point2", "gap1", "gap2")
    ),
    "events": "kind sensor joint point normal speed impulse a=serial_a b=serial_b",
    "attractors": "position strength radius key=serial",
    "grains": "position angle velocity angular_velocity radius serial sand asleep",
}
_NEW_IN_SHAPES = (
    "static_friction",
    "sticky",
    "track",
    "part",
    "friction_not_given",
    "greatest_curvature",
)
_NEW_TABLES = dict.fromkeys(("pair_rules/values", "waters/region"), (4,)) | dict.fromkeys(
    ("pair_rules/low", "pair_rules/high", "waters/key", "waters/density", "waters/viscosity"), ()
)
_LEDGER = ("added", "work", "drag", "friction", "impacts", "damping", "booked_springs")
_STATE = (
    "time gravity wind wrap_x=wrap sleep=may_sleep hits_not_listed=events_lost sand_load=bed/load "
    "booked_sand=bed/booked_energy " + " ".join(f"{name}=ledger/{name}" for name in _LEDGER)
)
_SHARED = ("anchor_a", "anchor_b", "axis", "start_angle", "collide", "break_force", "break_torque")
_DISTANCE, _ANGLE, _MOTOR, _SPRING = 2, 3, 3, 4
_DIAGONAL = 32


def upgrade_from_2(document: Document) -> Document:
    old, arrays = document.content, document.arrays
    content = {new: arrays[f"state/{name}"][0].tolist() for new, name in _renames(_STATE)}
    content |= {name: old[name] for name in ("depth", "threads", "groups", "sand")}
    content |= {"id": old["lineage"], "layers": sorted(old["layers"], key=old["layers"].get)}
    content |= {"drag_laws": [*map(_without_lift, old["bodies"]["drag"])]}
    content["data"] = old["bodies"]["data"]
    content |= {"bodies_made": old["bodies"]["created"], "joints_made": old["joints"]["created"]}
    content["sand_settled"] = arrays["grains/asleep"].all() and not arrays["state/bed/edited"][0]
    content |= {
        "tolerance": 1e-3,
        "missed_tolerance": 0,
        "y_down": False,
        "mutual_gravity": 0.0,
        "booked_mutual": 0.0,
    }
    content["bodies"] = _bodies(old["bodies"], arrays)
    joints = [*old["joints"]["departed"], *old["joints"]["entries"]]
    content["joints"] = [_joint(joint, arrays) for joint in joints]
    slots = [body["slot"] for body in content["bodies"] if body["slot"] is not None]
    arrays = _arrays(arrays, slots)
    _mark_diagonals(content["bodies"], arrays)
    return Document(3, content, arrays)


def _mark_diagonals(bodies: list[dict[str, Any]], arrays: Arrays) -> None:
    counts, owners = arrays["shapes/corners"], arrays["shapes/body"]
    starts, several = counts.cumsum() - counts, set(owners[1:][owners[1:] == owners[:-1]].tolist())
    for body in (body for body in bodies if body["slot"] in several):
        drawn = [one["Outline"] for one in body["outlines"]]
        polygons = [np.array(one["points"]["array"]) for one in drawn if one["form"] == "polygon"]
        for shape in np.flatnonzero((owners == body["slot"]) & (counts > 2)):
            run = np.arange(starts[shape], starts[shape] + counts[shape])
            points = arrays["vertices/point"][run]
            inside = [diagonals(points, np.roll(points, -1, axis=0), one) for one in polygons]
            arrays["vertices/smooth_ends"][run[np.all(inside, axis=0)]] = _DIAGONAL


def _without_lift(law: dict[str, Any] | None) -> dict[str, Any] | None:
    return law and {kind: values | {"lift": 0.0} for kind, values in law.items()}


def _renames(names: str) -> list[tuple[str, str]]:
    return [(name.split("=")[0], name.split("=")[-1]) for name in names.split()]


def _bodies(old: dict[str, Any], arrays: Arrays) -> list[dict[str, Any]]:
    edited = np.flatnonzero(arrays["bodies/edited"])
    leaving = dict(zip(arrays["bodies/serial"][edited].tolist(), edited.tolist(), strict=True))
    bodies = []
    for listed in ("entries", "departing", "departed"):
        for body in old[listed]:
            slot = body["key"] if listed == "entries" else leaving.get(body["serial"])
            kind = slot and ("dynamic", "kinematic", "static")[arrays["bodies/kind"][slot]]
            figure = old["figures"][body["figures"]]["Figures"]
            new = {
                "slot": slot,
                "removed": listed != "entries",
                "kind": kind,
                "form": figure["form"],
            }
            bodies.append(
                body | new | {"outlines": figure["parts"] or [_outline(figure, body["ordinal"])]}
            )
    return bodies


def _outline(figure: dict[str, Any], ordinal: int) -> dict[str, Any]:
    points, radius = (
        figure["drawn"] or {"array": figure["points"]["array"][ordinal]},
        figure["radius"],
    )
    form = "polygon" if figure["form"] == "box" else figure["form"]
    radius = radius["array"][ordinal] if isinstance(radius, dict) else radius
    return {"Outline": {"form": form, "points": points, "radius": radius}}


def _joint(old: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    def read(field: str, rows: Any) -> Any:
        return arrays[f"constraints/{field}"][rows]

    parts = old["parts"]["dict"]
    rows = list(parts.values())
    joint = {name: old[name] for name in ("serial", "branch", "kind", "name")}
    joint |= {"bodies": old["body_serials"], "broken": old["broken"] or not read("alive", rows[0])}
    joint |= {name: read(name, rows[-1]).tolist() for name in _SHARED}
    joint |= {name: read(name, rows).sum(axis=0).tolist() for name in ("force", "torque")}
    for name, row in parts.items():
        if read("role", row) == _MOTOR:
            joint |= {"motor_speed": read("speed", row), "strength": read("max_force", row)}
        if read("role", row) == _SPRING:
            joint |= {"stiffness": read("stiffness", row), "damping": read("damping", row)}
        if read("kind", row) == _DISTANCE:
            joint["length"] = read("target", row)
        if name == "lower":
            start = joint["start_angle"] * (read("kind", row) == _ANGLE)
            joint["limits"] = (read("target", [row, parts.get("upper", row)]) - start).tolist()
    return joint


def _arrays(old: Arrays, slots: list[int]) -> Arrays:
    shapes: list[int] = []
    for shape in old["bodies/first_shape"][slots].tolist():
        while shape >= 0:
            shapes.append(shape)
            shape = old["shapes/next"].item(shape)
            require(len(shapes) <= len(old["shapes/next"]), "a list of shapes has no end")
    runs = zip(old["shapes/first_vertex"][shapes], old["shapes/vertex_count"][shapes], strict=True)
    vertices = [
        i for first, count in runs for i in range(len(old["vertices/point"]))[first : first + count]
    ]
    numbers = np.full(len(old["shapes/next"]), -1)
    numbers[shapes] = np.arange(len(shapes))
    ends = numbers[np.stack([old["contacts/shape_a"], old["contacts/shape_b"]], axis=1)]
    kept = old["contacts/touching"] | old["contacts/solved"] | old["contacts/passing"]
    kept &= old["contacts/alive"] & (ends >= 0).all(axis=1)
    rows: dict[str, Any] = {
        "bodies": slots,
        "shapes": shapes,
        "vertices": vertices,
        "contacts": kept,
    }
    return {
        f"{table}/{new}": old[f"{table}/{name}"][rows.get(table, slice(None))]
        for table, names in _PLAIN.items()
        for new, name in _renames(names)
    } | {
        "bodies/asleep": ~(old["bodies/awake"] | old["bodies/edited"])[slots],
        "bodies/fixed_rotation": old["bodies/inverse_inertia"][slots] == 0,
        **{f"shapes/{name}": np.zeros(len(shapes)) for name in _NEW_IN_SHAPES},
        **{name: np.zeros((0, *shape)) for name, shape in _NEW_TABLES.items()},
        "grains/color": np.zeros_like(old["grains/serial"]),
        "contacts/shapes": ends[kept],
        **{
            f"bodies/{name}": np.zeros(len(slots))
            for name in ("floor_friction", "angular_damping", "disabled")
        },
        "bodies/gravity_scale": np.ones(len(slots)),
        **{f"events/{name}": np.zeros(len(old["events/kind"])) for name in ("part_a", "part_b")},
        "events/time": np.full(len(old["events/kind"]), old["state/time"][0]),
    }
