"""The geometry of new bodies: their hulls for the engine, and their areas for their masses."""

import math
from dataclasses import dataclass
from struct import Struct
from typing import Any, Literal, NamedTuple

import numpy as np

from tumble._checks import LENGTH, Each, Floats, Point, number, show
from tumble._engine.types.model import DIAGONAL, INTERNAL_AT_END, INTERNAL_AT_START
from tumble.errors import InputError
from tumble.recording.subjects import Outline
from tumble.world.bodies.polygon import area_properties, convex_pieces, diagonals, simple_outline

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_pack_corners, _pack_ends = Struct("8d").pack, Struct("4d").pack
_CENTRE = np.zeros((1, 1, 2))
_CENTRE.flags.writeable = False  # every lone circle shares it

TRACKS = ("arc", "curve")
WALLS = ("chain", *TRACKS)


class Section(NamedTuple):
    """One of a track's shapes."""

    features: int
    internal_ends: int
    sharpest: float


@dataclass(slots=True, eq=False)
class Geometry:
    """n bodies of one form. Points are measured from each body's centre of mass."""

    form: Literal[
        "circle", "box", "capsule", "polygon", "chain", "arc", "curve", "ground", "compound"
    ]
    centre: Each
    points: Floats  # (n, vertices, 2): the vertices of every hull, one hull after another
    hull_sizes: tuple[int, ...]
    radius: Each
    area: Each
    perimeter: Each
    gyration: Each  # inertia / mass
    drawn: Floats | None = None  # the outline, where it is not simply the one hull
    parts: tuple[Outline, ...] = ()  # of a compound, or of a body from a file
    sections: tuple[Section, ...] = ()  # of a track, in place of hulls
    _outlines: dict[int, tuple[Outline, ...]] | None = None  # those that have been asked for
    solid_area: float | None = None  # of a compound or a body from a file, once it is asked for

    def radius_of(self, index: int) -> float:
        if type(self.radius) is float:
            return self.radius
        is_array = type(self.radius) is np.ndarray and self.radius.ndim
        return float(self.radius.item(index) if is_array else self.radius)

    def reach(self) -> Each:
        """From the centre to the farthest vertex."""
        if len(self.points) == 1:
            return max([math.hypot(x, y) for x, y in self.points[0].tolist()])
        return np.hypot(self.points[..., 0], self.points[..., 1]).max(axis=1)

    def outlines(self, index: int) -> tuple[Outline, ...]:
        if self.parts:
            return self.parts
        known = self._outlines = self._outlines or {}
        if index not in known:
            points = (self.points[index] if self.drawn is None else self.drawn).copy()
            points.flags.writeable = False
            form: Any = "polygon" if self.form == "box" else "chain" if self.sections else self.form
            known[index] = (Outline(form, points, self.radius_of(index)),)
        return known[index]

    def internal_edges(self) -> list[int]:
        """For the edge that starts at each vertex, where the outline goes on flat or hollow.

        An edge that lies inside the outline is DIAGONAL.
        """
        if self.sections:
            sized = zip(self.sections, self.hull_sizes, strict=True)
            return [
                flags for one, size in sized for flags in (one.internal_ends, *[0] * (size - 1))
            ]
        if self.drawn is None or len(self.hull_sizes) == 1:
            return [0] * self.points.shape[1]
        loops = [self.drawn]
        if self.form == "chain":  # each side is a surface
            closed = (self.drawn[0] == self.drawn[-1]).all()
            there, back = self.drawn[:-1], self.drawn[:0:-1]
            loops = [there, back] if closed else [np.concatenate([there, back])]
        internal_edges: dict[tuple[float, ...], int] = {}
        for loop in loops:
            ends = np.roll(loop, -1, axis=0)
            heading = (ends - loop) @ (1, 1j)
            turn = np.angle(heading / np.roll(heading, 1))
            hollow = (turn < 1e-6) & (turn > -np.pi / 2)
            flags = INTERNAL_AT_START * hollow + INTERNAL_AT_END * np.roll(hollow, -1)
            internal_edges |= dict(
                zip(map(tuple, np.hstack([loop, ends]).tolist()), flags, strict=True)
            )
        points, following = self.points[0].tolist(), self._following()
        edges = ((*point, *points[end]) for point, end in zip(points, following, strict=True))
        marks = np.array([internal_edges.get(edge, 0) for edge in edges])
        if self.form == "polygon":
            marks[diagonals(self.points[0], self.points[0, following], self.drawn)] = DIAGONAL
        return list(marks.tolist())

    def _following(self) -> list[int]:
        following: list[int] = []
        for size in self.hull_sizes:
            following += [*range(len(following) + 1, len(following) + size), len(following)]
        return following

    def normals(self) -> list[Point]:
        """The outward normal of the edge that starts at each vertex. All n have the same."""
        if self.points.shape[1] == 1:
            return [(0.0, 1.0)]
        points, normals = self.points[0].tolist(), []
        for (x, y), end in zip(points, self._following(), strict=True):
            across, up = points[end][0] - x, points[end][1] - y
            length = math.hypot(across, up)
            normals.append((up / length, -across / length))
        return normals


def turned(points: Floats, angle: float) -> Floats:
    x, y = np.transpose(points)
    return np.stack(turned_point(x, y, angle), axis=-1)


def turned_point(x: Each, y: Each, angle: float) -> tuple[Each, Each]:
    cosine, sine = math.cos(angle), math.sin(angle)
    return cosine * x - sine * y, sine * x + cosine * y


def circles(centre: Each, radius: Each) -> Geometry:
    points = _CENTRE if isinstance(radius, float) else np.zeros((len(radius), 1, 2))
    area = math.pi * (squared := radius**2)
    return Geometry("circle", centre, points, (1,), radius, area, 2 * math.pi * radius, squared / 2)


def boxes(centre: Each, size: Each) -> Geometry:
    if isinstance(size, tuple):
        (width, height), x, y = size, size[0] / 2, size[1] / 2
        points = np.ndarray((1, 4, 2), float, _pack_corners(-x, -y, x, -y, x, y, -x, y))
    else:
        (width, height), points = size.T, size[:, None] * _CORNERS
    area, perimeter = width * height, 2 * (width + height)
    return Geometry("box", centre, points, (4,), 0.0, area, perimeter, (width**2 + height**2) / 12)


def halves(start: Point, end: Point) -> tuple[Point, float, float]:
    """The middle of a capsule's line, and the way from there to its end."""
    x, y = (end[0] - start[0]) / 2 + 0.0, (end[1] - start[1]) / 2 + 0.0  # never -0.0
    if not (x or y):
        raise InputError(f"start and end are both {show(start)}. Part them, or use add_circle.")
    return (start[0] + x, start[1] + y), x, y


def capsule(start: Point, end: Point, radius: float) -> Geometry:
    centre, x, y = halves(start, end)
    length = number("The length from start to end", 2 * math.hypot(x, y), LENGTH)
    shaft, caps = 2 * radius * length, math.pi * radius**2
    # Each cap's centroid lies 4r/3π beyond the end of the shaft.
    moment = shaft * (length**2 + 4 * radius**2) / 12
    moment += caps * (radius**2 / 2 + length**2 / 4 + length * 4 * radius / (3 * math.pi))
    return Geometry(
        "capsule",
        centre,
        np.ndarray((1, 2, 2), float, _pack_ends(-x, -y, x, y)),
        (2,),
        radius,
        area=shaft + caps,
        perimeter=2 * length + 2 * math.pi * radius,
        gyration=moment / (shaft + caps),
    )


def polygon(points: Floats) -> Geometry:
    outline = simple_outline(points)
    area, centre, moment = area_properties(outline)
    pieces = convex_pieces(outline)
    return Geometry(
        "polygon",
        centre,
        np.concatenate(pieces)[None] - centre,
        tuple(map(len, pieces)),
        radius=0.0,
        area=area,
        perimeter=np.hypot(*(outline - np.roll(outline, 1, axis=0)).T).sum(),
        gyration=moment / area,
        drawn=outline - centre,
    )


def chain(points: Floats, closed: bool) -> Geometry:
    joints = np.concatenate([points, points[:1]]) if closed else points
    lengths = np.hypot(*np.diff(joints, axis=0).T)
    if not lengths.any():
        raise InputError(f"points is {show(points)}. A chain needs two or more different points.")
    centre = np.average(joints[1:] + joints[:-1], axis=0, weights=lengths) / 2
    joints = joints - centre
    joints = joints[np.append(True, np.diff(joints, axis=0).any(axis=1))]
    segments = np.stack([joints[:-1], joints[1:]], axis=1)
    corners, sizes = segments.reshape(1, -1, 2), (2,) * len(segments)
    return Geometry("chain", centre, corners, sizes, 0.0, 0.0, 0.0, 0.0, drawn=joints)


def ground(level: float) -> Geometry:
    return Geometry("ground", (0.0, level), np.zeros((1, 1, 2)), (1,), 0.0, 0.0, 0.0, 0.0)


def outlined(form: Any, outlines: tuple[Outline, ...]) -> Geometry:
    """What the handle of a loaded body needs. Its hulls and its mass are known already."""
    points, radius = np.concatenate([one.points for one in outlines])[None], outlines[0].radius
    return Geometry(
        form, (0, 0), points, (), radius * (form != "compound"), 0, 0, 0, parts=outlines
    )
