"""Joint gaps and overlaps, judged from poses alone so that both engines meet one judge."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from benchmarks.overlap import close_pairs, depths_of_pairs
from benchmarks.scene import Floats
from benchmarks.versus.layout import Layout, Shape


class Judge:
    """Points are complex numbers. The body after the last is the fixed world."""

    def __init__(self, layout: Layout, start: Floats) -> None:
        self._start = start
        index = {body: number for number, body in enumerate([*layout.bodies, None])}
        joints = layout.joints
        self._joint_kinds = np.array([joint.kind for joint in joints], str)
        self._ends = np.array([(index[j.a], index[j.b]) for j in joints], int).reshape(-1, 2)
        self._anchors = np.array([joint.anchors @ (1, 1j) for joint in joints]).reshape(-1, 2)
        pieces = [
            (outline @ (1, 1j), index[body], body.kind == "dynamic", shape.radius, shape.group)
            for body in layout.bodies
            for shape in body.shapes
            for outline in _convex_outlines(shape)
        ]
        outlines, *columns = zip(*pieces, strict=True)
        self._owner, self._dynamic, self._radius, self._group = map(np.array, columns)
        most = max(map(len, outlines))
        self._corners = np.array([np.pad(one, (0, most - len(one)), "edge") for one in outlines])

    def gaps(self, poses: Floats) -> Floats:
        """How far each hinge is open, each rod off its length, and each wheel off its rail."""
        span = np.diff(self._carried(self._anchors, self._ends, poses)).ravel()
        stretch = np.abs(span) - np.abs(np.diff(self._anchors)).ravel()
        across = (span / self._turns(poses)[self._ends[:, 0]]).real
        return np.abs(np.where(self._joint_kinds == "wheel", across, stretch))

    def overlaps(self, poses: Floats) -> Floats:
        """The depth of each overlap between shapes that should collide."""
        corners = self._carried(self._corners, self._owner[:, None], poses)
        pairs = close_pairs(corners, self._radius)
        owners, groups = self._owner[pairs], self._group[pairs]
        joined = np.isin(np.sort(owners) @ (1, 1j), np.sort(self._ends) @ (1, 1j))
        grouped = (groups[:, 0] == groups[:, 1]) & (groups[:, 0] != 0)
        apart = (owners[:, 0] != owners[:, 1]) & ~joined & ~grouped
        pairs = pairs[apart & self._dynamic[pairs].any(axis=1)]
        depths = depths_of_pairs(corners, self._radius, pairs)
        return depths[depths > 0]

    def _turns(self, poses: Floats) -> Any:
        return np.exp(1j * np.append(poses[:, 2] - self._start[:, 2], 0))

    def _carried(self, points: Any, bodies: Any, poses: Floats) -> Any:
        """Where the bodies have taken points that they held at the start."""
        then, now = (np.append(each[:, :2] @ (1, 1j), 0)[bodies] for each in (self._start, poses))
        return now + (points - then) * self._turns(poses)[bodies]


def _convex_outlines(shape: Shape) -> Iterator[Floats]:
    """Anticlockwise."""
    points = shape.points
    if shape.chain:
        yield from map(np.array, pairwise(points))
    else:
        yield points[ConvexHull(points).vertices] if len(points) > 2 else points
