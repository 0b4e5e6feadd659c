"""What ties a track to the frames of its video."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats


@dataclass(frozen=True, eq=False)
class Footage:
    """The stretch of a video in which an object was tracked. Arrays go by frame."""

    path: Path
    first: int
    scale: float
    """Metres to a pixel."""
    size: float
    """Of the object, in pixels."""
    height: int
    """Of a frame, in pixels."""
    stamp: Floats
    """When each frame plays."""
    time: Floats
    """When its picture was taken. A repeated frame has the time of the one that it repeats."""
    view: Floats
    """(n, 3, 3): takes a pixel of the first frame to where that piece of scenery is in this one."""

    @property
    def last(self) -> int:
        return self.first + len(self.time) - 1

    def to_world(self, frame: NDArray[np.intp], pixel: Floats) -> Floats:
        """Metres from the first frame's bottom left corner, of one pixel in each frame."""
        x, y = _through(np.linalg.inv(self.view[frame - self.first]).astype(float), pixel).T
        return self.scale * np.column_stack([x, self.height - y])

    def to_pixels(self, frame: int, position: Floats) -> Floats:
        """Where some (n, 2) points of the world are in one frame."""
        x, y = position.T / self.scale
        return _through(self.view[frame - self.first], np.column_stack([x, self.height - y]))


def _through(view: Floats, points: Floats) -> Floats:
    return (view[..., :2, :2] @ points[..., None])[..., 0] + view[..., :2, 2]
