"""Steer a dynamic body as a game's character.

Casts plan each move, and the step carries it out. So sensors, joints, sand and whatever pushes the
character need nothing special, and all its state is its body's.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import NOT_NEGATIVE, Floats, Range
from tumble._engine.tolerances import WALL_PENETRATION
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.character.terrain import Footing, Gait, Terrain
from tumble.world.locking import exclusive
from tumble.world.queries.hits import Hit

_SLOPE = Range(lambda x: (x >= 0) & (x <= 85), "a number of degrees from 0 to 85")
_GRAZING = 0.25  # the slope at which a walk round a corner may seem to leave it


class Character:
    """Walks a dynamic `body` that has `fixed_rotation`, and takes its friction away.

    It stands on slopes of up to `max_slope_deg`, climbs steps of up to `step_height`, and keeps to
    ground that falls away by up to `snap`. Both are by default a quarter of its height. It pushes
    with a force of at most `push`: by default its weight, or with no gravity any force.
    Each option can be set later, and None gives the default again.
    """

    __slots__ = ("_body", "_max_slope_deg", "_push", "_registry", "_snap", "_step_height")

    def __init__(
        self,
        body: Body,
        max_slope_deg: float = 50.0,
        step_height: float | None = None,
        snap: float | None = None,
        push: float | None = None,
    ) -> None:
        if not isinstance(body, Body):
            raise InputError(f"body is {check.show(body)}. Give one body, such as a capsule.")
        self._body, self._registry = body, body._registry
        self._check_body()
        self.max_slope_deg, self.step_height, self.snap = max_slope_deg, step_height, snap
        self.push = push
        shapes = self._registry.storage.tables["shapes"][self._registry.shapes_of(body._slot)]
        if shapes["friction"].any() or shapes["static_friction"].any():  # or it clings to walls
            body.friction = 0
            body.static_friction = 0

    @property
    def body(self) -> Body:
        return self._body

    @property
    def max_slope_deg(self) -> float:
        return self._max_slope_deg

    @max_slope_deg.setter
    def max_slope_deg(self, value: float) -> None:
        self._max_slope_deg = check.number("max_slope_deg", value, _SLOPE)

    @property
    def step_height(self) -> float:
        return self._step_height

    @step_height.setter
    def step_height(self, value: float | None) -> None:
        self._step_height = self._length("step_height", value)

    @property
    def snap(self) -> float:
        return self._snap

    @snap.setter
    def snap(self, value: float | None) -> None:
        self._snap = self._length("snap", value)

    @property
    def push(self) -> float | None:
        """None stands for its weight, whatever that is at the time."""
        return self._push

    @push.setter
    def push(self, value: float | None) -> None:
        self._push = None if value is None else check.number("push", value, NOT_NEGATIVE)

    @property
    @exclusive
    def ground(self) -> Hit | None:
        """The body that it stands on, and where."""
        footing = self._footing(self._survey())
        return footing.hit if footing else None

    @property
    @exclusive
    def on_ground(self) -> bool:
        """Whether it stands, on a body or on sand. Walls and steep slopes do not count."""
        terrain = self._survey()
        return self._footing(terrain) is not None or self._stands_on_sand(terrain)

    @exclusive
    def move(
        self, velocity: ArrayLike, dt: float = 1 / 60, jump: float = 0.0, drop: bool = False
    ) -> None:
        """Call it before each `world.step(dt)`.

        A number is the speed to the right, over the ground. `jump` is a speed upwards, given even
        in the air, and `drop` lets it fall through the one-way platform that it stands on.
        A pair moves it freely, without gravity: as seen from above, or on a ladder.
        """
        wanted, dt = check.floats("velocity", velocity), check.number("dt", dt, NOT_NEGATIVE)
        jump, drop = check.number("jump", jump, NOT_NEGATIVE), check.flag("drop", drop)
        if wanted.ndim:
            wanted = check.pair("velocity", velocity)
            if jump or drop:
                raise InputError(
                    f"velocity is the pair {check.show(velocity)}, so it cannot jump or drop. "
                    "Give one number, the speed to the right."
                )
        terrain = self._survey()
        if dt == 0:
            return None
        if wanted.ndim:
            return self._fly(terrain, wanted, dt)
        footing = self._footing(terrain)
        if footing and drop and self._drop(terrain, footing):
            footing = None
        if footing and not jump:
            return self._walk(terrain, footing, float(wanted), dt)
        rising = float(self._body.velocity @ terrain.up)
        if jump:
            rising = jump + (max(rising, 0) if footing else 0)
        return self._fall(terrain, float(wanted), rising, dt)

    def __repr__(self) -> str:
        return f"<Character {self._body.label!r}>"

    def _check_body(self) -> None:
        body = self._body
        if body.kind != "dynamic" or not body.fixed_rotation or body.sensor:
            raise InputError(
                f"{body.label!r} cannot be a character. "
                "Give a dynamic body that is no sensor, and has fixed_rotation=True."
            )

    def _length(self, name: str, value: float | None) -> float:
        if value is None:
            return Terrain(self._body, Gait(0, 0, 0)).height / 4
        return check.number(name, value, NOT_NEGATIVE)

    def _survey(self) -> Terrain:
        self._check_body()
        gait = Gait(math.radians(self._max_slope_deg), self._step_height, self._snap)
        return Terrain(self._body, gait)

    @property
    def _gravity(self) -> Floats:
        """What the body feels of it."""
        return np.array(self._registry.storage.sim["gravity"] * (1 - self._body._get("buoyancy")))

    def _hop(self, speed: float) -> float:
        """The height to which a speed would take it."""
        return speed**2 / (2 * math.hypot(*self._gravity))

    def _footing(self, terrain: Terrain) -> Footing | None:
        """A hop that stays lower than `snap` is none, so no memory of the last step is needed."""
        footing = terrain.footing(terrain.position, self._snap)
        if not footing or self._gravity @ terrain.up >= 0:
            return None
        hit, most = footing.hit, self._snap + terrain.skin
        if hit.distance > terrain.skin and len(
            terrain.grains_below(hit.distance - 2 * terrain.skin)
        ):
            return None
        velocity = self._body.velocity - _surface_velocity(hit)
        emerging = self._hop(max(float(velocity @ hit.normal), 0)) > 0.01 * terrain.skin
        if terrain.is_passing(hit, emerging):
            return None
        rising = float(velocity @ terrain.up)
        # Only a slope explains so fast a rise. Else it is a jump, which grazes the edge of a ledge.
        own = max(min(rising, float(self._body.velocity @ terrain.up)), 0)
        if self._hop(own) > most and terrain.is_level(terrain.top_beside(hit)):
            return None
        if hit.distance <= terrain.skin:
            leaving = float(velocity @ hit.normal) - _GRAZING * math.hypot(*velocity)
            if leaving <= 0 or self._hop(leaving) <= most:
                return footing
        falls = rising < 0 and self._hop(rising) > 0.01 * terrain.skin
        return None if falls or hit.distance + self._hop(rising) > most else footing

    def _stands_on_sand(self, terrain: Terrain) -> bool:
        if not self._registry.storage.count("grains") or self._gravity @ terrain.up >= 0:
            return False
        speeds = np.vstack([self._body.velocity, terrain.grains_below()]) @ terrain.up
        calm = [self._hop(speed) < terrain.height / 4 for speed in speeds]
        return calm[0] and any(calm[1:])

    def _drop(self, terrain: Terrain, footing: Footing) -> bool:
        """Sink past the depth at which a one-way shape is solid, if nothing else is there."""
        depth = footing.hit.distance + 2.5 * WALL_PENETRATION * self._body._get("size")
        travel = -depth / (footing.normal @ terrain.up) * terrain.up
        one_way = self._registry.storage.tables["shapes"]["one_way"]
        if not all(one_way[hit._shape].any() for hit in terrain.hits(terrain.position, travel)):
            return False
        self._body.position = terrain.position + travel
        return True

    def _walk(self, terrain: Terrain, footing: Footing, speed: float, dt: float) -> None:
        body, up, right, hit = self._body, terrain.up, terrain.right, footing.hit
        if hit.distance > terrain.skin:
            body.position = terrain.position = np.array(hit.position)
        carried, start = _surface_velocity(hit), terrain.position
        along = right - up * (footing.normal @ right) / (footing.normal @ up)
        travel = speed * dt * along
        if speed:
            ahead = terrain.hits(start, travel)
            even = not ahead and terrain.is_even(footing, travel)
            if not even and self._stride(terrain, footing, next(iter(ahead), None), speed, dt):
                return
            travel = self._meet(terrain, ahead, travel, dt, carried)
        body.velocity = carried + travel / dt
        self._bear_on(terrain, hit)

    def _bear_on(self, terrain: Terrain, hit: Hit) -> None:
        """Let its weight press on the ground, but not pull it along."""
        bearing, gravity = hit.normal * terrain.is_walkable(hit.normal), self._gravity
        self._body.apply_force(self._body.mass * ((gravity @ bearing) * bearing - gravity))

    def _stride(
        self, terrain: Terrain, footing: Footing, obstacle: Hit | None, speed: float, dt: float
    ) -> bool:
        """Go to where the ground differs, if it can stand there."""
        body, right = self._body, terrain.right
        wanted, way = abs(speed * dt), math.copysign(1.0, speed)
        # A foot needs more than a sliver of a step to stand on.
        landing = terrain.stride(way * max(wanted, terrain.skin if obstacle else 0.0), obstacle)
        if not landing:
            return False
        end = landing.hit.position
        if obstacle and way * ((end - obstacle.position) @ right) <= 1e-3 * terrain.skin:
            return False
        # On level ground the step glides in. Round a corner it would be knocked off its course.
        level = terrain.is_level(landing.hit.normal) and terrain.is_level(footing.normal)
        body.position = behind = terrain.slide(end, -way * wanted * right) if level else end
        body.velocity = _surface_velocity(footing.hit) + (end - behind) / dt
        if level and obstacle:  # it has nothing under it until it is over the step
            body.apply_force(-body.mass * self._gravity)
        else:
            self._bear_on(terrain, landing.hit)
        return True

    def _fall(self, terrain: Terrain, speed: float, rising: float, dt: float) -> None:
        up, right = terrain.up, terrain.right
        across, climb = speed * dt, (rising + 0.5 * self._gravity @ up * dt) * dt
        ahead = terrain.exposed(terrain.hits(terrain.position, across * right + climb * up))
        for hit in ahead:
            lean, tilt = float(hit.normal @ right), float(hit.normal @ up)
            if tilt > 0.01 and not terrain.is_walkable(hit.normal) and not _gives_way(hit):
                # Pressing on a steep slope must neither lift it nor hold it up.
                room = (terrain.position - hit.position) @ hit.normal
                room -= _surface_velocity(hit) @ hit.normal * dt
                across += max(-float(room + across * lean + climb * tilt), 0) / lean
        sideways = [hit for hit in ahead if hit.normal @ right * across < -0.7 * abs(across)]
        travel = self._meet(terrain, filter(_gives_way, sideways), across * right, dt, np.zeros(2))
        self._body.velocity = travel / dt + rising * up

    def _fly(self, terrain: Terrain, velocity: Floats, dt: float) -> None:
        travel = velocity * dt
        if hit := next(filter(_gives_way, terrain.hits(terrain.position, travel)), None):
            into = (travel @ hit.normal) * hit.normal
            travel += self._meet(terrain, [hit], into, dt, np.zeros(2)) - into
        self._body.velocity = travel / dt
        self._body.apply_force(-self._body.mass * self._gravity)

    def _meet(
        self, terrain: Terrain, ahead: Iterable[Hit], travel: Floats, dt: float, carried: Floats
    ) -> Floats:
        """What is left of a travel by the first thing in its way. That is pushed, if it can be."""
        hit, body = next(iter(ahead), None), self._body
        if hit is None:
            return travel
        closing = float(-travel @ hit.normal)
        room = float((terrain.position - hit.position) @ hit.normal)
        if not _gives_way(hit):
            room += float((carried - _surface_velocity(hit)) @ hit.normal) * dt
            return travel * min(max(room / closing, 0), 1)
        strength = self._push
        if strength is None:
            strength = body.mass * math.hypot(*self._gravity) or math.inf
        own = float((body.velocity - carried) @ travel / (travel @ travel)) * dt
        share = min(max(room / closing, own, 0), 1)
        rest = (1 - share) * body.mass * travel / dt**2
        if rest.any():
            body.apply_force(rest * min(strength / math.hypot(*rest), 1))
        return travel * share


def _gives_way(hit: Hit) -> bool:
    return hit.body.kind == "dynamic"


def _surface_velocity(hit: Hit) -> Floats:
    """That of the body at the point, and of its belt."""
    body, belt = hit.body, hit._registry.storage.tables["shapes"]["surface_speed"][hit._shape]
    turning = body.angular_velocity * (hit.point - body.position) - belt * hit.normal
    return np.array(body.velocity + turning[::-1] * (-1, 1))
