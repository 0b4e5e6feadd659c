"""Points in a body's frame and in the world's. Points (..., 2) and poses (..., 3) broadcast."""

import numpy as np

from tumble._checks import Floats


def to_world(points: Floats, poses: Floats) -> Floats:
    return poses[..., :2] + _turned(points, poses[..., 2])


def to_body(points: Floats, poses: Floats) -> Floats:
    return _turned(points - poses[..., :2], -poses[..., 2])


def _turned(points: Floats, angle: Floats) -> Floats:
    cos, sin, u, v = np.cos(angle), np.sin(angle), points[..., 0], points[..., 1]
    return np.stack([cos * u - sin * v, sin * u + cos * v], axis=-1)
