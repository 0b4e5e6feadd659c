"""The world: where bodies are made, and time passes."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import LENGTH, NOT_NEGATIVE, POSITIVE, Floats
from tumble._engine.policy import USUAL_TOLERANCE
from tumble.air.drag import under_gravity
from tumble.errors import InputError, NotFoundError, RemovedError
from tumble.world.attractors import Attractor
from tumble.world.bodies import geometry, solids, tracks
from tumble.world.bodies.body import Body
from tumble.world.bodies.compound import fuse
from tumble.world.bodies.definition import define_bodies
from tumble.world.bodies.group import Bodies
from tumble.world.bodies.options import BodyOptions, ChainOptions, CompoundOptions, SurfaceOptions
from tumble.world.bodies.outlines import Outlining
from tumble.world.bodies.pairs import Pairing
from tumble.world.bodies.part import Part
from tumble.world.bodies.prefab import Prefab
from tumble.world.bodies.solids import add_solid
from tumble.world.bodies.tiles import Tiling
from tumble.world.events import Contact, Event, contacts_at, current_contacts, latest_events
from tumble.world.fields.calls import FieldCalls
from tumble.world.fields.field import Field
from tumble.world.joints.calls import Joining
from tumble.world.joints.handles import joint_handle
from tumble.world.joints.joint import Joint
from tumble.world.joints.linking import Linking
from tumble.world.locking import exclusive
from tumble.world.periodic import check_bodies_fit, checked_wrap
from tumble.world.pictures import Pictures
from tumble.world.queries.calls import Queries
from tumble.world.readonly import reading
from tumble.world.registry import Registry
from tumble.world.running.calls import Running
from tumble.world.sand.calls import SandCalls
from tumble.world.sand.handle import Catalogued
from tumble.world.snapshots import Snapshots
from tumble.world.surroundings import Surroundings, Water, load_surroundings
from tumble.world.world_id import unique_number

Removable = Body | Bodies | Joint | Attractor | Water | Field | Catalogued[Any]
_TOLERANCE = check.Range(lambda x: (x >= 1e-8) & (x <= 0.1), "a number from 1e-8 to 0.1")


class World(
    FieldCalls,
    Joining,
    Linking,
    Outlining,
    Pairing,
    Pictures,
    Queries,
    Running,
    SandCalls,
    Snapshots,
    Surroundings,
    Tiling,
):
    """Rigid bodies in a slab `depth` metres thick, in SI units.

    `gravity` is a number (downwards) or a vector, and `wind` is the velocity of the air that drag
    laws act through. With `sleep`, bodies that have settled cost nothing until they are disturbed.
    `wrap_x` (left, right) joins those two edges, for grains and for bodies without joints.
    `threads` is the most that a step may use; results never depend on it. `tolerance` trades
    time for accuracy: errors are about in proportion to it, and a hundredth costs ten times.
    `mutual_gravity` is the G with which dynamic bodies attract each other. y points down
    if `gravity` is a vector that points to +y, or if `y_down` says so.
    """

    # Slots make a misspelt attribute an error.
    __slots__ = ("__weakref__", "_depth", "_registry", "_storage")

    def __init__(
        self,
        gravity: ArrayLike = 9.81,
        wind: ArrayLike = (0, 0),
        wrap_x: ArrayLike | None = None,
        depth: float = 0.01,
        sleep: bool = True,
        threads: int | None = None,
        tolerance: float = USUAL_TOLERANCE,
        mutual_gravity: float = 0.0,
        y_down: bool | None = None,
    ) -> None:
        threads = None if threads is None else check.whole_number("threads", threads, 1)
        self._start(Registry(), check.number("depth", depth, POSITIVE), threads)
        given = check.floats("gravity", gravity)
        falls_up = given.shape == (2,) and given[1] > 0
        self._storage.sim["y_down"] = falls_up if y_down is None else check.flag("y_down", y_down)
        self.gravity, self.wind, self.sleep = gravity, wind, sleep
        self.tolerance, self.mutual_gravity = tolerance, mutual_gravity
        if wrap_x is not None:
            self._storage.sim["wrap"] = checked_wrap(wrap_x)

    @property
    def gravity(self) -> Floats:
        return reading(self._storage.sim["gravity"])

    @gravity.setter
    def gravity(self, value: ArrayLike) -> None:
        given = check.floats("gravity", value)
        downwards = 0, given if self.y_down else 0 - given
        self._change("gravity", check.pair("gravity", given) if given.ndim else downwards)

    @property
    def y_down(self) -> bool:
        """Whether y points down, for the ground, one-way shapes, belts, heaps and pictures."""
        return self._storage.y_down

    @property
    def wind(self) -> Floats:
        return reading(self._storage.sim["wind"])

    @wind.setter
    def wind(self, value: ArrayLike) -> None:
        self._change("wind", check.pair("wind", value))

    @property
    def sleep(self) -> bool:
        return bool(self._storage.sim["may_sleep"])

    @sleep.setter
    def sleep(self, value: bool) -> None:
        self._change("may_sleep", check.flag("sleep", value))

    @property
    def tolerance(self) -> float:
        """The one setting for accuracy: smaller is finer, and larger is faster."""
        return float(self._storage.sim["tolerance"])

    @tolerance.setter
    def tolerance(self, value: float) -> None:
        self._change("tolerance", check.number("tolerance", value, _TOLERANCE))

    @property
    def missed_tolerance(self) -> int:
        """How many substeps so far could not meet `tolerance`, and took a safe step."""
        return int(self._storage.sim["missed"])

    @property
    def wrap_x(self) -> tuple[float, float] | None:
        return self._storage.wrap_x

    @property
    def depth(self) -> float:
        return self._depth

    @property
    def threads(self) -> int | None:
        return self._registry.threads

    @property
    def time(self) -> float:
        """Seconds since the world was made."""
        return float(self._storage.sim["time"])

    @property
    def bodies(self) -> Bodies:
        """Every body, scenery too, in order of creation."""
        return Bodies._at(self._registry, np.fromiter(self._registry.entries, np.intp))

    @property
    def contacts(self) -> list[Contact]:
        """The solid shapes that touched in the last step, and the forces between them."""
        return current_contacts(self._registry)

    @property
    def events(self) -> list[Event]:
        """What happened in the last step, in order. Changing the world leaves the list alone."""
        return latest_events(self._registry)

    @property
    def hits_not_listed(self) -> int:
        """`events` holds 256 hits a tick, and four more for each body. These came on top."""
        return int(self._storage.sim["events_lost"])

    def joint(self, name: str) -> Any:
        """The joint of that name."""
        joints = self._registry.joints
        if name not in joints.named:
            raise NotFoundError(f"No joint is named {name!r}. {check.suggest(name, joints.named)}")
        return joint_handle(self._registry, joints.entries[joints.named[name]])

    def __getitem__(self, name: str) -> Body:
        if name not in self:
            remedy = check.suggest(name, self._registry.named)
            raise NotFoundError(f"No body is named {name!r}. {remedy}")
        return self._body(self._registry.named[name])

    def __contains__(self, item: object) -> bool:
        if isinstance(item, Body | Joint | Attractor | Water | Catalogued):
            return item._registry is self._registry and not item.removed
        return isinstance(item, str) and item in self._registry.named

    def __repr__(self) -> str:
        grains = self._storage.count("grains")
        sand = f" and {grains:,} grains" if grains else ""
        return f"<World of {len(self._registry.entries):,} bodies{sand} at t = {self.time:g} s>"

    def add_ground(self, y: float = 0.0, **options: Unpack[SurfaceOptions]) -> Body:
        """An endless floor, solid all the way down."""
        return self._add(geometry.ground(check.number("y", y)), options)

    def add_chain(
        self, points: ArrayLike, closed: bool = False, **options: Unpack[ChainOptions]
    ) -> Body:
        """Thin walls from point to point, solid on both sides. Static unless `kind="kinematic"`."""
        joints = check.pairs("points", points)
        return self._add(geometry.chain(joints, check.flag("closed", closed)), options)

    def add_arc(
        self,
        center: ArrayLike,
        radius: float,
        start_deg: float = 0.0,
        end_deg: float = 360.0,
        **options: Unpack[ChainOptions],
    ) -> Body:
        """A thin wall along a circle, anticlockwise from `start_deg`. Its position is `center`."""
        centre, radius = check.point("center", center), check.number("radius", radius, LENGTH)
        angles = check.number("start_deg", start_deg), check.number("end_deg", end_deg)
        return self._add(tracks.arc(centre, radius, *angles), options)

    def add_curve(
        self, points: ArrayLike, closed: bool = False, **options: Unpack[ChainOptions]
    ) -> Body:
        """A thin, smooth wall through the points. Static unless `kind="kinematic"`."""
        return self._add(
            tracks.curve(check.pairs("points", points), check.flag("closed", closed)), options
        )

    def add_circle(
        self, position: ArrayLike, radius: float, **options: Unpack[BodyOptions]
    ) -> Body:
        """A solid disc."""
        centre, radius = check.point("position", position), check.number("radius", radius, LENGTH)
        body = add_solid(self._registry, solids.circle(radius), centre, **options)
        return body or self._add(geometry.circles(centre, radius), options)

    def add_box(self, position: ArrayLike, size: ArrayLike, **options: Unpack[BodyOptions]) -> Body:
        """A rectangle of `size` (width, height)."""
        centre, sides = check.point("position", position), check.point("size", size, LENGTH)
        body = add_solid(self._registry, solids.box(*sides), centre, **options)
        return body or self._add(geometry.boxes(centre, sides), options)

    def add_capsule(
        self, start: ArrayLike, end: ArrayLike, radius: float, **options: Unpack[BodyOptions]
    ) -> Body:
        """All that lies within `radius` of the line from `start` to `end`."""
        ends = check.point("start", start), check.point("end", end)
        radius, (centre, x, y) = check.number("radius", radius, LENGTH), geometry.halves(*ends)
        body = add_solid(self._registry, solids.capsule(x, y, radius), centre, **options)
        return body or self._add(geometry.capsule(*ends, radius), options)

    def add_polygon(self, points: ArrayLike, **options: Unpack[BodyOptions]) -> Body:
        """An outline in world coordinates, convex or not, in either winding."""
        return self._add(geometry.polygon(check.pairs("points", points)), options)

    def add_circles(
        self, positions: ArrayLike, radius: ArrayLike, **options: Unpack[BodyOptions]
    ) -> Bodies:
        """Many discs at once. Each number or pair may be an array with one for each."""
        centres = check.pairs("positions", positions)
        radii = check.number_each("radius", radius, len(centres), LENGTH)
        return self._add_many(geometry.circles(centres, radii), options)

    def add_boxes(
        self, positions: ArrayLike, size: ArrayLike, **options: Unpack[BodyOptions]
    ) -> Bodies:
        """Many rectangles at once. Each number or pair may be an array with one for each."""
        centres = check.pairs("positions", positions)
        sizes = check.pair_each("size", size, len(centres), LENGTH)
        return self._add_many(geometry.boxes(centres, sizes), options)

    @exclusive
    def add_compound(self, parts: Iterable[Body], **options: Unpack[CompoundOptions]) -> Body:
        """Fuse bodies, as they stand, into one rigid body. The parts are used up.

        Their shapes keep their materials and filters. Sensors add no mass.
        """
        given = list(parts) if isinstance(parts, Iterable) else [parts]
        if not all(isinstance(part, Body) and part._registry is self._registry for part in given):
            raise InputError(f"parts is {check.show(given)}. Give a list of this world's bodies.")
        slots = np.array([part._slots().item() for part in given], np.intp)
        return self._body(fuse(self._registry, slots, self._with_gravity(options)))

    @exclusive
    def add_prefab(self, prefab: Prefab, offset: ArrayLike = (0, 0)) -> Bodies:
        """Copies of a prefab's bodies, in its order and joined as they were, moved by `offset`."""
        if not isinstance(prefab, Prefab):
            raise InputError(f"prefab is {check.show(prefab)}. Give a tb.Prefab(bodies).")
        return Bodies._at(
            self._registry, prefab._stamp(self._registry, check.point("offset", offset))
        )

    def joints_of(self, body: Body) -> list[Joint]:
        """Those that hold a body, in order of creation."""
        serial = self._own(body).serial
        return [joint_handle(self._registry, entry) for entry in self._registry.joints.at(serial)]

    def contacts_of(self, body: Body) -> list[Contact]:
        """Those of `contacts` that a body is in. In a busy world this is much faster."""
        return contacts_at(self._registry, self._own(body)._slot)

    @exclusive
    def add_attractor(self, position: ArrayLike, strength: float, radius: float = 0.0) -> Attractor:
        """A fixed point that pulls with `strength` / r², where `strength` is G·M in m³/s².

        Within `radius` the pull fades as inside a uniform ball. It has no surface of its own.
        """
        values = (
            check.pair("position", position),
            check.number("strength", strength),
            check.number("radius", radius, NOT_NEGATIVE),
        )
        serial = unique_number()
        index = self._storage.extend("attractors", 1).item()
        self._storage.tables["attractors"][index] = serial, *values
        self._registry.disturb_all()
        return Attractor(self._registry, serial)

    @exclusive
    def remove(self, item: Removable | Iterable[Removable]) -> None:
        """Take something out, or all of a list.

        A body takes its joints with it, and wakes what rested on it.
        """
        if isinstance(item, Body) and item._registry is self._registry:
            return self._registry.remove(item._live_slot())
        several = isinstance(item, Iterable) and not isinstance(item, str | Bodies | Catalogued)
        items: list[Any] = list(item) if several else [item]  # type: ignore[arg-type]
        for one in items:
            self._check_removable(one)
        for one in items:  # one may take another with it, or be listed twice
            if isinstance(one, Bodies):
                self._registry.remove(one._slots())
            elif isinstance(one, Field):
                if one in self._registry.fields:
                    self._remove_field(one)
            elif isinstance(one, Body) and not one.removed:
                self._registry.remove(one._slot)
            elif isinstance(one, Joint) and not one.removed:
                self._registry.joints.remove(one._entry)
            elif not one.removed:
                one._remove()

    def _check_removable(self, item: object) -> None:
        if isinstance(item, Field) and item in self._registry.fields:
            return
        if isinstance(item, Bodies) and (item._registry is self._registry or not len(item)):
            return
        if (
            not isinstance(item, Body | Part | Joint | Attractor | Water | Catalogued)
            or item._registry is not self._registry
        ):
            raise InputError(f"{item!r} is not of this world. Give something that it made.")
        if isinstance(item, Part):
            raise InputError(f"{item!r} is no body. Use world.remove(body.remove_part(part)).")
        if item.removed:
            what = "has broken" if isinstance(item, Joint) and item.broken else "was removed"
            raise RemovedError(f"{item!r} {what} already. Check its `removed` first.")

    def _start(self, registry: Registry, depth: float, threads: int | None) -> None:
        self._registry, self._storage = registry, registry.storage
        load_surroundings(self._storage)
        self._depth = registry.depth = depth
        registry.threads, self._running = threads, False

    @exclusive
    def _change(self, field: str, value: Any) -> None:
        """Set something that every body feels, and wake those that sleep."""
        if not np.array_equal(self._storage.sim[field], value):
            self._storage.sim[field] = value
            self._registry.disturb_all(only_with_drag=field == "wind")

    def _own(self, body: Body) -> Body:
        if not isinstance(body, Body) or self._registry.entries.get(body._slot) is not body._entry:
            raise InputError(f"body is {check.show(body)}. Give one that is in this world.")
        return body

    def _body(self, slot: int) -> Body:
        return Body(self._registry, slot, self._registry.entries[slot])

    def _with_gravity(self, options: Mapping[str, Any]) -> Mapping[str, Any]:
        if "drag" not in options:
            return options
        return {**options, "drag": under_gravity(options["drag"], self.gravity)}

    def _add(self, shape: geometry.Geometry, options: Mapping[str, Any]) -> Body:
        return self._body(self._add_geometry(shape, options, None))

    def _add_many(self, shapes: geometry.Geometry, options: Mapping[str, Any]) -> Bodies:
        return Bodies._at(self._registry, self._add_geometry(shapes, options, len(shapes.points)))

    @exclusive
    def _add_geometry(
        self, shapes: geometry.Geometry, options: Mapping[str, Any], count: int | None
    ) -> Any:
        self._registry.check_room(1 if count is None else count)
        definition = define_bodies(
            shapes, self._with_gravity(options), count, self._depth, self._storage.y_down
        )
        if definition.kind == "dynamic":
            check_bodies_fit(self.wrap_x, shapes)
        return self._registry.add(definition)
