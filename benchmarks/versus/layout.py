"""A scene as plain data, noted down from the same calls that would fill a `tb.World`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

import tumble as tb
from benchmarks.scene import Floats, G

_DEPTH = 0.01  # of tumble's slab, which turns a density into a mass
_GROUND = (1000, 10)


@dataclass(frozen=True, eq=False)
class Shape:
    """All within `radius` of a point, a line or a convex outline. Or a chain of thin walls."""

    points: Floats
    radius: float = 0
    chain: bool = False
    density: float = 1000
    friction: float = 0.5
    restitution: float = 0
    group: int = 0

    @property
    def mass_per_area(self) -> float:
        return self.density * _DEPTH


@dataclass(frozen=True, eq=False)
class Body:
    shapes: list[Shape]
    kind: str = "dynamic"
    mass: float | None = None
    velocity: ArrayLike = (0, 0)
    angular_velocity: float = 0

    @property
    def position(self) -> Floats:
        """The mean of its points, which is the centre of mass of a symmetrical body."""
        return np.vstack([shape.points for shape in self.shapes]).mean(axis=0)


@dataclass(frozen=True, eq=False)
class Joint:
    """`a` is None for the fixed world. A wheel's rail is upright."""

    kind: Literal["hinge", "wheel", "rod"]
    a: Body | None
    b: Body
    anchors: Floats
    limits: tuple[float, float] | None = None
    motor_speed: float = 0
    max_torque: float = 0
    stiffness: float = 0
    damping: float = 0


@dataclass
class Layout:
    """Bodies are in the order of `World.bodies`. They return as Any, to pass for a world's."""

    bodies: list[Body] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)

    def add_ground(self, y: float = 0) -> Any:
        """A wide slab, since Box2D has no endless floor."""
        return self.add_box((0, y - _GROUND[1] / 2), _GROUND, kind="static")

    def add_chain(self, points: ArrayLike, closed: bool = False, **options: Any) -> Any:
        path = np.asarray(points)
        return self._add([*path, path[0]] if closed else path, chain=True, kind="static", **options)

    def add_circle(self, position: ArrayLike, radius: float, **options: Any) -> Any:
        return self._add([position], radius=radius, **options)

    def add_capsule(self, start: ArrayLike, end: ArrayLike, radius: float, **options: Any) -> Any:
        return self._add([start, end], radius=radius, **options)

    def add_box(self, position: ArrayLike, size: ArrayLike, **options: Any) -> Any:
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        return self._add(square * np.asarray(size) + np.asarray(position), **options)

    def add_polygon(self, points: ArrayLike, **options: Any) -> Any:
        """Convex only."""
        return self._add(points, **options)

    def add_compound(self, parts: Iterable[Any], **options: Any) -> Any:
        """Of the bodies that were added last."""
        fused = list(parts)
        assert fused == self.bodies[-len(fused) :]
        shapes = [shape for part in fused for shape in part.shapes]
        self.bodies[-len(fused) :] = [Body(shapes, fused[0].kind, **options)]
        return self.bodies[-1]

    def add_hinge(self, a: Any, b: Any, at: ArrayLike, **options: Any) -> None:
        self.joints.append(Joint("hinge", a, b, np.array([at, at], float), **options))

    def add_wheel(self, a: Any, b: Any, at: ArrayLike, **options: Any) -> None:
        self.joints.append(Joint("wheel", a, b, np.array([at, at], float), **options))

    def add_rod(self, a: Any, b: Any, at_a: ArrayLike | None = None) -> None:
        start = a.position if at_a is None else at_a
        self.joints.append(Joint("rod", a, b, np.array([start, b.position], float)))

    def _add(self, points: Any, **options: Any) -> Body:
        whole = {name: options.pop(name) for name in Body.__annotations__ if name in options}
        self.bodies.append(Body([Shape(np.array(points, float), **options)], **whole))
        return self.bodies[-1]


Builder = tb.World | Layout


@dataclass(frozen=True)
class Scene:
    build: Callable[[Builder], None]
    steps: int = 600
    gravity: float = G
    sleep: bool = True
    units_a_metre: float = 1
    """Box2D's users convert pixels to metres, as its manual tells them to."""

    def world(self, **settings: Any) -> tb.World:
        world = tb.World(gravity=self.gravity, sleep=self.sleep, threads=1, **settings)
        self.build(world)
        return world

    def layout(self) -> Layout:
        layout = Layout()
        self.build(layout)
        return layout


class Suite(dict[str, Scene]):
    def scene(self, **settings: Any) -> Callable[[Callable[[Builder], None]], None]:
        """Decorates a function that builds one, and lists it under the function's name."""
        return lambda build: self.update({build.__name__: Scene(build, **settings)})


def regular_polygon(x: float, y: float, radius: float, sides: int, turn: float = 0) -> Floats:
    turns = turn + 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([x + radius * np.cos(turns), y + radius * np.sin(turns)])
