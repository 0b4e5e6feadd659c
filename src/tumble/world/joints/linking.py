"""The calls of a `World` that make strings and gears."""

import cmath
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import LENGTH, number, point, show
from tumble._engine.handles.linkages import ROUNDING
from tumble._engine.types.data import ANCHOR, DYNAMIC, KINEMATIC, STATIC
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.joints.ends import JointOptions, shared_options, slot_of
from tumble.world.joints.joint import Joint
from tumble.world.joints.kinds import Settings
from tumble.world.joints.linkages import Gear, String, checked_ratio, too_short
from tumble.world.joints.ranges import OFFSET
from tumble.world.joints.spans import (
    Stop,
    check_clear,
    choose_side_of_drum,
    choose_sides,
    paid_out,
    span,
)
from tumble.world.joints.table import GEARED
from tumble.world.locking import exclusive
from tumble.world.registry import Registry


class Linking:
    __slots__ = ()
    _registry: Registry

    @exclusive
    def add_string(
        self,
        a: Body | None,
        b: Body | None = None,
        over: Iterable[Body | ArrayLike] | Body = (),
        at_a: ArrayLike | None = None,
        at_b: ArrayLike | None = None,
        *,
        drum_a: float | None = None,
        drum_b: float | None = None,
        length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> String:
        """A light string from `a` to `b`, `over` circles and fixed points, in that order.

        It passes each wheel on the side away from the line between its neighbours, turns those
        that can turn, and can go slack. With `drum_a` or `drum_b`, that end is wound on a drum of
        that radius about its body's centre, and leaves it on the side nearer `at_a` or `at_b`.
        """
        registry = self._registry
        first, last = _end(registry, "a", a, at_a, drum_a), _end(registry, "b", b, at_b, drum_b)
        wheels = [_wheel(registry, one) for one in (over if isinstance(over, Iterable) else [over])]
        stops, headings = [first, *wheels, last], choose_sides(wheels, first, last)
        down = complex(*registry.storage.sim["gravity"]) or -1j
        for drum, other, at in (first, stops[1], at_a), (last, stops[-2], at_b):
            hint = None if at is None else complex(*point("at", at))
            choose_side_of_drum(drum, other, drum is first, hint, down / abs(down))
        slots = (first.slot, last.slot, *dict.fromkeys(wheel.slot for wheel in wheels))
        terms: list[Settings] = []
        taut = 0.0
        for (one, other), heading in zip(pairwise(stops), headings, strict=True):
            check_clear(one, other)
            straight, bearing = span(one, other, heading)
            taut += straight + (one.radius * (bearing - terms[-1]["bearing"]) if terms else 0.0)
            target = straight + paid_out(one, bearing) - paid_out(other, bearing)
            terms.append(
                _span(registry, slots, one, other) | {"bearing": bearing, "target": target}
            )
        if length is not None:
            terms[0]["target"] += _checked_length(registry, stops, length) - taut
        for term, wheel in zip(terms, wheels, strict=False):
            turns = registry.storage.columns["inverse_inertia"][wheel.slot] > 0
            term["wrap"] = "grips" if turns and wheel.radius else "slides"
        moves = (registry.storage.columns["kind"][list(slots)] == DYNAMIC).tolist()
        settings = _linkage(moves, terms, f"the string from {a!r} to {b!r}")
        name, shared = shared_options("string", options)
        return String(registry, registry.joints.add("string", name, slots, shared, settings))

    @exclusive
    def add_gear(
        self, joint_a: Joint, joint_b: Joint, ratio: float = -1.0, **options: Unpack[JointOptions]
    ) -> Gear:
        """Make the angle or the slide of `joint_b` change by `ratio` times that of `joint_a`.

        Each is a hinge, a wheel or a slider. Wheels that mesh have the ratio −(a's teeth)/(b's).
        For a pinion and then its rack, it is plus or minus the pinion's radius.
        """
        registry, joints = self._registry, (joint_a, joint_b)
        for name, joint in zip(("joint_a", "joint_b"), joints, strict=True):
            if not (
                isinstance(joint, Joint) and joint._registry is registry and joint.kind in GEARED
            ):
                raise InputError(
                    f"{name} is {show(joint)}, which has no coordinate to gear. "
                    "Give a hinge, a wheel or a slider of this world."
                )
            joint._check()
        if joint_a == joint_b:
            raise InputError(
                f"joint_a and joint_b are both {joint_a!r}. Give two different joints."
            )
        (base_a, a), (base_b, b) = joint_a._entry.slots, joint_b._entry.slots
        slots, terms = (a, b, base_a, base_b), []
        for joint in joints:
            shared, ends = joint._entry.shared, [slots.index(slot) for slot in joint._entry.slots]
            geometry = {key: shared[key] for key in ("anchor_a", "anchor_b", "axis")}
            terms.append(geometry | {"kind": GEARED[joint.kind], "ends": ends})
        ratio = checked_ratio(ratio)
        moves = (registry.storage.columns["kind"][list(slots)] == DYNAMIC).tolist()
        settings = _linkage(moves, terms, "the gear")
        label, shared = shared_options("gear", options)
        shared |= {"anchor_a": terms[0]["anchor_b"], "anchor_b": terms[1]["anchor_b"]}
        gear = Gear(registry, registry.joints.add("gear", label, slots, shared, settings))
        gear.ratio = ratio
        return gear


def _checked_length(registry: Registry, stops: list[Stop], given: float) -> float:
    """A drum that turns pays out, and a string can come off a wheel, so fixed points bound it."""
    length, cells = number("length", given, LENGTH), registry.storage.cells
    drums = [stop.slot for stop in (stops[0], stops[-1]) if stop.radius]
    pays_out = any(cells.kind[slot] == KINEMATIC or cells.inverse_inertia[slot] for slot in drums)
    pins = [stop.centre for stop in stops if cells.kind[stop.slot] == STATIC and not stop.radius]
    least = sum(abs(other - one) for one, other in pairwise(pins))
    if length < least * (1 - ROUNDING) and not pays_out:
        raise too_short(length, least)
    return length


def _linkage(moves: list[bool], terms: list[Settings], what: str) -> Settings:
    if not any(moves):
        raise InputError(f"Nothing on {what} is dynamic. A joint needs a body it can move.")
    if len({end for term in terms for end in term["ends"]}) < 2:
        raise InputError(f"All of {what} is on one body. Tie an end to another, or to None.")
    return {"terms": terms, "hub": moves.index(True)}


def _end(registry: Registry, name: str, body: Body | None, at: Any, drum: float | None) -> Stop:
    slot = slot_of(registry, name, body)
    radius = 0.0 if drum is None else number(f"drum_{name}", drum, LENGTH)
    if body is None and at is None:
        raise InputError(f"at_{name} is missing. Say where on the fixed world it is tied.")
    given = None if at is None else point(f"at_{name}", at, OFFSET)
    centre = body.position if body is not None and (radius or given is None) else given
    angle = registry.storage.columns["angle"].item(slot)
    return Stop(f"its end {name}", slot, complex(*np.asarray(centre)), angle, radius)


def _wheel(registry: Registry, given: Any) -> Stop:
    if isinstance(given, list | tuple | np.ndarray):
        at = point("A point of over", given, OFFSET)
        return Stop(f"the eyelet at {at}", ANCHOR, complex(*at), 0.0, 0.0)
    if not (isinstance(given, Body) and given._registry is registry) or given._entry.radius is None:
        raise InputError(
            f"over holds {show(given)}. Give a list of circles of this world, "
            "or of points for eyelets, as in over=[(0, 3)]."
        )
    slot, radius = slot_of(registry, "A wheel of over", given), given._entry.radius.item()
    return Stop(f"the pulley {given.label!r}", slot, complex(*given.position), given.angle, radius)


def _span(registry: Registry, slots: tuple[int, ...], a: Stop, b: Stop) -> Settings:
    term: Settings = {
        "kind": "span",
        "weight": -1.0,
        "ends": [slots.index(a.slot), slots.index(b.slot)],
    }
    for end, stop in ("a", a), ("b", b):
        arm = stop.centre - complex(*registry.storage.columns["position"][stop.slot])
        anchor = arm * cmath.rect(1, -stop.angle)
        term |= {f"anchor_{end}": (anchor.real, anchor.imag), f"radius_{end}": stop.radius}
    return term
