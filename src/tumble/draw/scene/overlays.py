"""What a world shows besides its bodies and grains: joints and attractors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.scene.joints import Joints
from tumble.draw.scene.primitives import Lines, Style

_CROSS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])


class Overlays(NamedTuple):
    joints: Joints
    attractors: Floats
    """Their positions, (n, 2)."""

    def crosses(self, pixel: float) -> Lines:
        """One on each attractor."""
        points = (self.attractors[:, None] + _CROSS * theme.CROSS_SIZE * pixel).reshape(-1, 2)
        stroke = np.tile(theme.rgba(theme.JOINT), (len(points) // 2, 1))
        return Lines(points, np.full(len(stroke), 2), Style.of_lines(stroke, theme.CORD_WIDTH))

    def paths(self, poses: Floats) -> Iterator[Floats]:
        """Rails and attractors as scenery, which a view takes in if it is near the action."""
        yield from (rail for rail in self.joints.rails(poses) if not np.isnan(rail).any())
        yield from (np.array([point, point]) for point in self.attractors)
