"""The geometry of new bodies: their hulls for the engine, and their areas for their masses."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, show
from tumble._engine.state import SEAM_AT_END, SEAM_AT_START
from tumble.errors import InputError
from tumble.world.outline import Outline
from tumble.world.polygon import area_properties, convex_pieces, simple_outline

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Figures:
    """n bodies of one form. Points are measured from each body's centre of mass."""

    form: Literal["circle", "box", "capsule", "polygon", "chain", "ground", "compound"]
    centre: Floats  # (n, 2)
    points: Floats  # (n, vertices, 2): the vertices of every hull, one hull after another
    hull_sizes: tuple[int, ...]
    radius: Floats  # (n,)
    area: Floats
    perimeter: Floats
    gyration: Floats  # inertia / mass
    drawn: Floats | None = None  # the outline, where it is not simply the one hull
    parts: tuple[Outline, ...] = ()  # of a compound

    def outlines(self, index: int) -> tuple[Outline, ...]:
        if self.form == "compound":
            return self.parts
        points = (self.points[index] if self.drawn is None else self.drawn).copy()
        points.flags.writeable = False
        form = "polygon" if self.form == "box" else self.form
        return (Outline(form, points, float(self.radius[index])),)

    def seams(self) -> NDArray[np.int32]:
        """For the edge that starts at each vertex, where the outline goes on flat or hollow."""
        if self.drawn is None or len(self.hull_sizes) == 1:
            return np.zeros(self.points.shape[1], np.int32)
        loops = [self.drawn]
        if self.form == "chain":  # each side is a surface
            closed = (self.drawn[0] == self.drawn[-1]).all()
            there, back = self.drawn[:-1], self.drawn[:0:-1]
            loops = [there, back] if closed else [np.concatenate([there, back])]
        seams: dict[tuple[float, ...], int] = {}
        for loop in loops:
            ends = np.roll(loop, -1, axis=0)
            heading = (ends - loop) @ (1, 1j)
            turn = np.angle(heading / np.roll(heading, 1))
            hollow = (turn < 1e-6) & (turn > -np.pi / 2)
            flags = SEAM_AT_START * hollow + SEAM_AT_END * np.roll(hollow, -1)
            seams |= dict(zip(map(tuple, np.hstack([loop, ends]).tolist()), flags, strict=True))
        points, following = self.points[0].tolist(), self._following()
        edges = ((*point, *points[end]) for point, end in zip(points, following, strict=True))
        return np.array([seams.get(edge, 0) for edge in edges], np.int32)

    def _following(self) -> NDArray[np.intp]:
        ends = np.cumsum(self.hull_sizes)
        following = np.arange(1, ends[-1] + 1)
        following[ends - 1] = ends - self.hull_sizes
        return following

    def normals(self) -> Floats:
        """The outward normal of the edge that starts at each vertex."""
        if self.points.shape[1] == 1:
            return np.broadcast_to([0.0, 1.0], self.points.shape)
        edges = self.points[:, self._following()] - self.points
        return edges[..., ::-1] * (1, -1) / np.hypot(edges[..., :1], edges[..., 1:])


def turned(points: Floats, angle: float) -> Floats:
    cosine, sine = math.cos(angle), math.sin(angle)
    return points @ np.array([[cosine, sine], [-sine, cosine]])


def circles(centre: Floats, radius: Floats) -> Figures:
    points, area = np.zeros((len(centre), 1, 2)), np.pi * radius**2
    return Figures("circle", centre, points, (1,), radius, area, 2 * np.pi * radius, radius**2 / 2)


def boxes(centre: Floats, size: Floats) -> Figures:
    width, height = size.T
    return Figures(
        "box",
        centre,
        size[:, None] * _CORNERS,
        (4,),
        radius=np.zeros(len(centre)),
        area=width * height,
        perimeter=2 * (width + height),
        gyration=(width**2 + height**2) / 12,
    )


def capsule(start: Floats, end: Floats, radius: Floats) -> Figures:
    half = (end - start) / 2
    length = 2 * np.hypot(*half)
    if length == 0:
        raise InputError(f"start and end are both {show(start)}. Part them, or use add_circle.")
    shaft, caps = 2 * radius * length, np.pi * radius**2
    # Each cap's centroid lies 4r/3π beyond the end of the shaft.
    moment = shaft * (length**2 + 4 * radius**2) / 12
    moment += caps * (radius**2 / 2 + length**2 / 4 + length * 4 * radius / (3 * np.pi))
    return Figures(
        "capsule",
        (start + half)[None],
        np.array([[-half, half]]),
        (2,),
        radius,
        area=shaft + caps,
        perimeter=2 * length + 2 * np.pi * radius,
        gyration=moment / (shaft + caps),
    )


def polygon(points: Floats) -> Figures:
    outline = simple_outline(points)
    area, centre, moment = area_properties(outline)
    pieces = convex_pieces(outline)
    return Figures(
        "polygon",
        centre[None],
        np.concatenate(pieces)[None] - centre,
        tuple(map(len, pieces)),
        radius=np.zeros(1),
        area=np.array([area]),
        perimeter=np.array([np.hypot(*(outline - np.roll(outline, 1, axis=0)).T).sum()]),
        gyration=np.array([moment / area]),
        drawn=outline - centre,
    )


def chain(points: Floats, closed: bool) -> Figures:
    joints = np.concatenate([points, points[:1]]) if closed else points
    lengths = np.hypot(*np.diff(joints, axis=0).T)
    if not lengths.any():
        raise InputError(f"points is {show(points)}. A chain needs two or more different points.")
    centre = np.average(joints[1:] + joints[:-1], axis=0, weights=lengths) / 2
    joints = joints - centre
    joints = joints[np.append(True, np.diff(joints, axis=0).any(axis=1))]
    segments = np.stack([joints[:-1], joints[1:]], axis=1)
    none = np.zeros(1)
    hull_sizes = (2,) * len(segments)
    return Figures(
        "chain",
        centre[None],
        segments.reshape(1, -1, 2),
        hull_sizes,
        none,
        none,
        none,
        none,
        drawn=joints,
    )


def ground(level: float) -> Figures:
    none = np.zeros(1)
    return Figures(
        "ground", np.array([[0, level]]), np.zeros((1, 1, 2)), (1,), none, none, none, none
    )
