"""The calls of a `World` that make sand, and act on it."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import LENGTH, NOT_NEGATIVE, Floats, show, spread_over, whole_number
from tumble._colors import channels_each, channels_of, is_one_color, packed
from tumble.errors import InputError, NotFoundError
from tumble.world.bodies.polygon import simple_outline
from tumble.world.locking import exclusive
from tumble.world.registry import Registry
from tumble.world.sand import pushing
from tumble.world.sand.catalog import (
    DrainEntry,
    EmitterEntry,
    KickEntry,
    RepellerEntry,
    SandEntry,
    enlist,
)
from tumble.world.sand.devices import Drain, Emitter, Repeller, checked_rate
from tumble.world.sand.filling import fill_box, fill_heap, fill_polygon, upwards
from tumble.world.sand.grains import add_grains, check_count
from tumble.world.sand.handle import Sand
from tumble.world.sand.options import (
    MODEST,
    SandOptions,
    checked_point,
    checked_region,
    describe_sand,
)
from tumble.world.sand.packing import Discs

_DEFAULT_MOUTH = 5  # diameters


class SandCalls:
    __slots__ = ()
    _registry: Registry
    _depth: float

    @property
    def sands(self) -> list[Sand]:
        """In order of creation, as are `emitters`, `drains` and `repellers`."""
        return [Sand(self._registry, key) for key in self._registry.sand.sands]

    @property
    def emitters(self) -> list[Emitter]:
        return [Emitter(self._registry, key) for key in self._registry.sand.emitters]

    @property
    def drains(self) -> list[Drain]:
        return [Drain(self._registry, key) for key in self._registry.sand.drains]

    @property
    def repellers(self) -> list[Repeller]:
        return [Repeller(self._registry, key) for key in self._registry.sand.repellers]

    def sand(self, name: str) -> Sand:
        """The sand of that name."""
        known = {sand.label: sand for sand in self.sands}
        if not isinstance(name, str) or name not in known:
            raise NotFoundError(f"No sand is named {name!r}. {check.suggest(name, known)}")
        return known[name]

    @exclusive
    def add_sand(
        self,
        region: ArrayLike | None = None,
        *,
        polygon: ArrayLike | None = None,
        positions: ArrayLike | None = None,
        heap: ArrayLike | None = None,
        count: int | None = None,
        y: float | None = None,
        velocity: ArrayLike = (0, 0),
        sand: Sand | str | None = None,
        seed: int = 0,
        **options: Unpack[SandOptions],
    ) -> Sand:
        """Fill `region` (x0, y0, x1, y1) or `polygon`, or pile `count` grains in a bell-shaped
        `heap` (x, sigma) on the level `y` (by default the ground's, or 0).

        These leave out what bodies and other grains take up.
        Grains at `positions` go just there. With no place, the sand starts empty.
        The grains join `sand` if that is given. `color` is one for all, or one for each.
        """
        _check_one_place(region=region, polygon=polygon, positions=positions, heap=heap)
        registry, seed = self._registry, whole_number("seed", seed)
        velocities = check.floats("velocity", velocity, MODEST)
        if heap is None and (count is not None or y is not None):
            name, value = ("y", y) if count is None else ("count", count)
            raise InputError(f"{name} is {show(value)}. Give it only with heap=(x, sigma).")
        joined, color = self._joined_sand(sand, options), options.get("color")
        if joined is not None or not is_one_color(color):
            options["color"] = None  # it is the grains', and not the sand's
        else:
            color = None
        if positions is not None:
            entry, discs = self._given_grains(positions, seed, options, joined)
        else:
            entry = self._sand_entry(joined, options)
            discs, job = Discs(np.empty((0, 2)), np.empty(0)), (registry, entry.material, seed)
            if region is not None:
                discs = fill_box(*job, checked_region(region))
            elif polygon is not None:
                discs = fill_polygon(*job, simple_outline(_points("polygon", polygon)))
            elif heap is not None:
                discs = fill_heap(*job, *self._checked_heap(heap, y), whole_number("count", count))
        check_count(registry, len(discs.radius))
        velocities = spread_over("grains", "velocity", velocities, discs.position.shape)
        colors = 0 if color is None else packed(channels_each("color", color, len(discs.radius)))
        add_grains(registry, entry, *discs, velocities, colors, positions is not None)
        return self._list_sand(entry) if joined is None else joined

    def add_emitter(
        self,
        at: ArrayLike,
        *,
        rate: float = 50.0,
        width: float | None = None,
        velocity: ArrayLike = (0, 0),
        limit: int | None = None,
        sand: Sand | str | None = None,
        seed: int = 0,
        **options: Unpack[SandOptions],
    ) -> Emitter:
        """Pour `rate` grains a second, `limit` in all, from a mouth that lies across `velocity`.

        They join `sand`, perhaps in a `color` of their own, or else a new one that takes the
        options of `add_sand`.
        """
        registry, sand = self._registry, self._joined_sand(sand, options)
        entry, color = self._sand_entry(sand, options), options.get("color")
        diameter = 2 * entry.material.largest_radius
        wrap = registry.storage.wrap_width or np.inf
        if width is None:
            width = min(_DEFAULT_MOUTH * diameter, wrap)
        width = check.number("width", width, LENGTH)
        if width < diameter * (1 - 1e-9):
            raise InputError(f"width is {width:g}. Give at least the largest grain's {diameter:g}.")
        if width > wrap:
            raise InputError(f"width is {width:g}. Give at most that of wrap_x, {wrap:g}.")
        values = (
            checked_point("at", at),
            checked_point("velocity", velocity),
            width,
            checked_rate(rate),
            None if limit is None else whole_number("limit", limit),
            whole_number("seed", seed),
            0 if sand is None or color is None else int(packed(channels_of("color", color))),
        )
        sand = self._list_sand(entry) if sand is None else sand
        return Emitter(registry, enlist(registry.sand.emitters, EmitterEntry(sand._key, *values)))

    def add_drain(self, region: ArrayLike) -> Drain:
        """Remove every grain whose centre is in `region` (x0, y0, x1, y1) at the end of a step."""
        entry = DrainEntry(tuple(checked_region(region).tolist()))
        return Drain(self._registry, enlist(self._registry.sand.drains, entry))

    def add_repeller(self, at: ArrayLike, radius: float, acceleration: float) -> Repeller:
        """Steadily push grains away from `at`, most at the centre and not at all at `radius`."""
        entry = RepellerEntry(
            checked_point("at", at),
            check.number("radius", radius, LENGTH),
            check.number("acceleration", acceleration, MODEST),
        )
        return Repeller(self._registry, enlist(self._registry.sand.repellers, entry))

    @exclusive
    def kick(
        self, at: ArrayLike, radius: float = 0.1, speed: float = 3.0, time: float | None = None
    ) -> None:
        """Throw the grains within `radius` up and away from `at`, the nearest with `speed`.

        It happens now, or between the steps that are nearest to the world's `time`.
        """
        now = float(self._registry.storage.sim["time"])
        entry = KickEntry(
            checked_point("at", at),
            check.number("radius", radius, LENGTH),
            check.number("speed", check.number("speed", speed, NOT_NEGATIVE), MODEST),
            now if time is None else check.number("time", time),
        )
        if entry.time < now:
            raise InputError(f"time is {entry.time:g}, which has passed. Give {now:g} or later.")
        if time is None:
            pushing.kick(self._registry.storage, entry)
        else:
            enlist(self._registry.sand.kicks, entry)

    def _joined_sand(self, sand: Sand | str | None, options: Mapping[str, Any]) -> Sand | None:
        if sand is None:
            return None
        sand = self.sand(sand) if isinstance(sand, str) else sand
        if not (isinstance(sand, Sand) and sand._registry is self._registry):
            raise InputError(f"sand is {show(sand)}. Give a sand of this world, or its name.")
        check.known_options("Sand", options, SandOptions, ("velocity", "seed", "sand"))
        if own := [name for name in options if name != "color"]:
            raise InputError(f"{sand!r} has its own {own[0]}. Leave that out, or leave out sand=.")
        return sand

    def _sand_entry(
        self, joined: Sand | None, options: Mapping[str, Any], radii: Floats | None = None
    ) -> SandEntry:
        if joined is None:
            return describe_sand(self._registry, self._depth, options, radii)
        return joined._entry

    def _given_grains(
        self, positions: ArrayLike, seed: int, options: Mapping[str, Any], joined: Sand | None
    ) -> tuple[SandEntry, Discs]:
        centres = _points("positions", positions)
        radius = check.floats("radius", options.get("radius", 1), LENGTH)
        radii = spread_over("grains", "radius", radius, (len(centres),)) if radius.ndim else None
        entry = self._sand_entry(joined, options, radii)
        if radii is None:
            # Grains that are added one at a time would else be all of one size.
            seeds = [seed] if joined is None else [seed, self._registry.sand.grains_made]
            spread = np.random.default_rng(seeds).uniform(-1, 1, len(centres))
            radii = entry.material.radius * (1 + entry.material.spread * spread)
        return entry, Discs(centres, radii)

    def _checked_heap(self, heap: ArrayLike, y: float | None) -> tuple[Floats, float]:
        """The middle of its foot, and its sigma."""
        x, sigma = checked_point("heap", heap)
        if y is None:
            entries, position = self._registry.entries, self._registry.storage.columns["position"]
            grounds = [slot for slot, entry in entries.items() if entry.geometry.form == "ground"]
            up = upwards(self._registry)
            y = up * max(up * position[grounds, 1], default=0.0)
        return np.array([x, check.number("y", y, MODEST)]), sigma

    def _list_sand(self, entry: SandEntry) -> Sand:
        self._registry.sand.sands_made = entry.number
        return Sand(self._registry, enlist(self._registry.sand.sands, entry))


def _check_one_place(**places: object) -> None:
    given = [name for name, place in places.items() if place is not None]
    if len(given) > 1:
        raise InputError(f"Both {given[0]} and {given[1]} are given. Give only one of them.")


def _points(name: str, value: ArrayLike) -> Floats:
    return check.floats(name, check.pairs(name, value), MODEST)
