"""A joint in every world of a batch."""

from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import ANY, LENGTH, NOT_NEGATIVE, POSITIVE, Floats, Range, suggest
from tumble._engine.batch import types
from tumble._engine.handles.linkages import ROUNDING
from tumble._engine.types.data import ANCHOR, SPRING
from tumble.errors import InputError
from tumble.world.batch.handle import Attribute, BatchHandle
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Mask, Program
from tumble.world.batch.sources import Rows
from tumble.world.joints.handles import JOINT_CLASSES
from tumble.world.joints.linkages import RATIO, too_short
from tumble.world.joints.ranges import COEFFICIENT, LENGTH_OR_ZERO, OFFSET

_OF_LINKAGES = {"string": ("length", "tension", "broken"), "gear": ("ratio", "broken")}
_MADE_WITH = {"motor": "a motor's strength, even 0", "shortest": "a min_length"}


class _OfJoint(Attribute):
    """It is there if the joint's handle in a `World` has it."""

    def is_in(self, kind: str) -> bool:
        return hasattr(JOINT_CLASSES[kind], self.name) and (
            kind not in _OF_LINKAGES or self.name in _OF_LINKAGES[kind]
        )

    def rows(self, handle: "BatchJoint", part: str | None = None) -> Rows:
        """Of one of its constraints, by default the first."""
        entries, kind = handle._entries, handle._kind
        if not self.is_in(kind):
            known = vars(BatchJoint).items()
            own = [name for name, one in known if isinstance(one, _OfJoint) and one.is_in(kind)]
            raise InputError(f"A {kind} in a batch has no {self.name}. {suggest('', own)}")
        if part and not handle._has(part):
            raise InputError(
                f"{handle!r} has no {self.name}, and a batch cannot add one. "
                f"Create it in every world with {_MADE_WITH.get(part, f'a {self.name}')}."
            )
        return np.array([one.parts[part] if part else one.owner for one in entries], np.int64)


class _Coordinate(_OfJoint):
    def __init__(self, doc: str, which: int) -> None:
        self.__doc__, self._which = doc, which

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        slides = self._which == types.JOINT_SPIN and handle._kind == "slider"
        which = types.JOINT_SLIDE_SPEED if slides else self._which
        rows = self.rows(handle, "rail" if slides or which == types.JOINT_SLIDE else None)
        program.add(types.GET_JOINT, field=which, rows=rows, values=out, where=where)


class _Setting(_OfJoint):
    """A field of those of some `parts` that the joint has."""

    _SET = types.SET_JOINT

    def __init__(self, doc: str, field: str, allowed: Range, *parts: str) -> None:
        self.__doc__, self._field, self.allowed, self._parts = doc, field, allowed, parts

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        self._add(types.GET, handle, program, out, where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        self._add(self._SET, handle, program, values, where)

    def _homes(self, handle: Any) -> tuple[list[str], Range]:
        return [part for part in self._parts if handle._has(part)], self.allowed

    def _add(self, kind: int, handle: Any, program: Program, values: Any, where: Any) -> None:
        parts, allowed = self._homes(handle)
        for part in parts or self._parts[:1]:
            program.add(
                kind,
                table="constraints",
                field=self._field,
                width=2 if self.shape else 1,
                name=self.name,
                allowed=allowed,
                rows=self.rows(handle, part),
                values=values,
                where=where,
            )


class _Target(_Setting):
    shape = (2,)


class _TargetAngle(_Setting):
    _SET = types.SET_TARGET_ANGLE

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        rows = self.rows(handle, "torsion")
        program.add(types.GET_JOINT, field=types.JOINT_TARGET, rows=rows, values=out, where=where)


class _Strength(_Setting):
    """Of its servo, if it has one, and else of its motor."""

    def _homes(self, handle: Any) -> tuple[list[str], Range]:
        is_servo = handle._has("torsion") and handle._column("torsion", "max_force").all()
        return (["torsion"], POSITIVE) if is_servo else super()._homes(handle)


class _OfSpring(_Setting):
    def _homes(self, handle: Any) -> tuple[list[str], Range]:
        if handle._has("torsion") and (handle._column("torsion", "role") != SPRING).any():
            raise InputError(f"{handle!r} is rigid, so it has no {self.name}. Create it with one.")
        return super()._homes(handle)


class _OfLinkage(_Coordinate):
    """A gear's ratio or a string's length, which is no one field."""

    def __init__(self, name: str, which: int, setter: int, allowed: Range) -> None:
        super().__init__("", which)
        self.name, self._setter, self.allowed = name, setter, allowed

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        raise InputError(f"A routine cannot set a {handle._kind}'s {self.name}. Use the joint.")

    def __set__(self, handle: Any, value: ArrayLike) -> None:
        rows, selection, program = self.rows(handle), handle._selection, Program()
        values = selection.spread(self.name, value, (), self.allowed)
        with handle._pool.lock:
            where = ~BatchJoint.broken.values_in(handle)
            where &= True if selection.mask is None else selection.mask
            self._check(handle, values, where)
            program.add(self._setter, rows=rows, values=values, where=where)
            for slots in zip_longest(*(entry.slots for entry in handle._entries), fillvalue=ANCHOR):
                program.add(types.WAKE, width=0, rows=np.array(slots, np.int64), where=where)
            handle._pool.play(program)

    def _check(self, handle: Any, values: Floats, where: Mask) -> None:
        pass


class _StringLength(_OfLinkage):
    def _check(self, handle: Any, values: Floats, where: Mask) -> None:
        least, program = np.zeros(len(values)), Program()
        rows = self.rows(handle)
        program.add(types.GET_JOINT, field=types.STRING_LEAST, rows=rows, values=least, where=where)
        handle._pool.play(program)
        for at in np.flatnonzero(values < least * (1 - ROUNDING))[:1]:
            raise InputError(f"In world {at}, {too_short(values[at], least[at])}")


_STRING_LENGTH = _StringLength("length", types.STRING_LENGTH, types.SET_STRING_LENGTH, LENGTH)


class _Length(_Setting):
    def _homes(self, handle: Any) -> tuple[list[str], Range]:
        may_be_zero = handle._kind == "spring" or self.name == "min_length"
        return super()._homes(handle)[0], LENGTH_OR_ZERO if may_be_zero else LENGTH

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        if self._is_of_string(handle):
            return _STRING_LENGTH.read(handle, program, out, where)
        super().read(handle, program, out, where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        if self._is_of_string(handle):
            return _STRING_LENGTH.write(handle, program, values, where)
        if handle._has("shortest"):  # it could not keep them in order
            raise InputError("A routine cannot reel a rope with a min_length. Use the joint.")
        super().write(handle, program, values, where)

    def _is_of_string(self, handle: Any) -> bool:
        return bool(handle._kind == "string" and self.name == "length")

    def __set__(self, handle: Any, value: ArrayLike) -> None:
        if self._is_of_string(handle):
            return _STRING_LENGTH.__set__(handle, value)
        if not handle._has("shortest"):
            return super().__set__(handle, value)
        is_length, mask, program = self.name == "length", handle._selection.mask, Program()
        values = handle._selection.spread(self.name, value, (), self._homes(handle)[1])
        with handle._pool.lock:
            least = BatchJoint.min_length.values_in(handle) if is_length else values
            most = values if is_length else BatchJoint.length.values_in(handle)
            for at in np.flatnonzero((least > most) & (True if mask is None else mask))[:1]:
                raise InputError(
                    f"In world {at}, that makes min_length {least[at]:g} and length "
                    f"{most[at]:g}. Keep min_length the shorter."
                )
            super().write(handle, program, values, mask)
            handle._pool.play(program)


class _Load(_OfJoint):
    """It takes a solve of its own, which would spoil a world that goes on."""

    def __init__(self, doc: str, part: Any) -> None:
        self.__doc__, self._part = doc, part

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        raise InputError(f"A routine cannot read a {self.name}. Use the joint itself.")

    def values_in(self, handle: Any) -> NDArray[Any]:
        out, program = np.zeros((handle._pool.count, 4)), Program()
        rows, mask = self.rows(handle), handle._selection.mask
        program.add(types.GET_JOINT_FORCE, rows=rows, values=out, where=mask)
        if handle._kind != "string":
            handle._pool.play(program)
            return out[:, self._part]
        spans = np.zeros((len(out), max(len(entry.route) for entry in handle._entries) - 1))
        for span, values in enumerate(spans.T):
            place: Any = {"table": "constraints", "field": "tension", "where": mask}
            program.add(types.GET, rows=self.rows(handle, f"term {span}"), values=values, **place)
        handle._pool.play(program)
        return spans * ~BatchJoint.broken.values_in(handle)[:, None]


class _Broken(_OfJoint):
    dtype = bool

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        program.add(types.BROKEN, rows=self.rows(handle), values=out, where=where)


class BatchJoint(BatchHandle):
    """A joint in every world, with the attributes of its kind as arrays whose first axis is the
    world. Where it has broken, setting them does nothing.

    `handle[worlds]` is the same joint in only some: give a mask, indices or a slice.
    """

    __slots__ = ("_entries", "_kind")
    _alone = tuple(JOINT_CLASSES.values())

    angle = _Coordinate("How far `b` has turned against `a` since it was made.", types.JOINT_ANGLE)
    translation = _Coordinate("How far `b` has moved along the axis.", types.JOINT_SLIDE)
    speed = _Coordinate("How fast `b` turns against `a`, or on a slider slides.", types.JOINT_SPIN)
    distance = _Coordinate("Between the anchors of a rod, rope or spring.", types.JOINT_DISTANCE)
    motor_speed = _Setting("", "speed", ANY, "motor")
    max_torque = _Strength("", "max_force", NOT_NEGATIVE, "motor")
    max_force = _Setting("", "max_force", NOT_NEGATIVE, "motor")
    target_angle = _TargetAngle("", "target", OFFSET, "torsion")
    stiffness = _OfSpring("", "stiffness", COEFFICIENT, "torsion", "spring", "distance")
    damping = _OfSpring("", "damping", COEFFICIENT, "torsion", "spring", "distance")
    length = _Length("", "target", LENGTH_OR_ZERO, "distance")
    min_length = _Length("", "target", LENGTH_OR_ZERO, "shortest")
    ratio = _OfLinkage("ratio", types.GEAR_RATIO, types.SET_RATIO, RATIO)
    target = _Target("Of a grab.", "anchor_a", OFFSET, "x", "y", "steady")
    force = _Load("On `b` at its anchor, at the end of the last step.", slice(2))
    torque = _Load("On `b`, apart from that of `force`.", 2)
    tension = _Load("In newtons; negative when it pushes. A string has one for each span.", 3)
    broken = _Broken()

    def __init__(self, pool: Pool, label: str) -> None:
        super().__init__(pool)
        self._entries = pool.sources.joints(label)
        self._kind, *others = sorted({entry.kind for entry in self._entries})
        if others:
            raise InputError(
                f"{label!r} is a {self._kind} in one world and a {others[0]} in another. "
                "Give it one kind in all."
            )

    def __repr__(self) -> str:
        worlds = int(np.prod(self._selection.shape))
        return f"<{self._kind.title()} {self._entries[0].label!r} in {worlds:,} worlds>"

    def _has(self, part: str) -> bool:
        return all(part in entry.parts for entry in self._entries)

    def _column(self, part: str, field: str) -> NDArray[Any]:
        """As each source has it."""
        pairs = zip(self._pool.sources.registries, self._entries, strict=True)
        return np.array([one.joints.rows[field][entry.parts[part]] for one, entry in pairs])
