"""From a point on an object to its centre, about which its outline is alike on opposite sides."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from tumble._checks import Floats
from tumble.lab.video.images import NOISE, Patch, Pyramid, crop, from_level, level_for, to_level
from tumble.lab.video.libraries import cv2
from tumble.lab.video.plates import Plate

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_RAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).reshape(2, -1, 2)
_SLIP = 0.3  # sizes; how far from the centre the point may be
_NEAREST, _FARTHEST = 0.28, 0.85  # sizes, from the centre to the outline
_STEP = 0.5  # pixels, along a ray
_AGREEMENT = 0.5  # pixels, between the edges on opposite sides
_CLEAR = 0.75  # the share of the outline that must show


def centered(pyramid: Pyramid, at: Floats, size: float, plate: Plate) -> tuple[Floats, Plate]:
    """The centre of the object under `at`, and the plate about it. Without an outline, `at`."""
    level, half = level_for(size), len(plate.square) // 2
    point = to_level(at, level)
    corner = np.round(point) - half
    seen = crop(pyramid[level], np.round(point), half)
    center = _center(np.dstack([seen, seen - plate.square]), point - corner, size / 2**level)
    if center is None:
        return at, plate
    middle = np.round(center + corner) - corner
    square = crop(plate.square, middle, half - int(np.abs(middle - half).max()))
    return from_level(center + corner, level), plate._replace(square=square)


def _center(layers: Patch, start: Floats, size: float) -> Floats | None:
    radii = np.arange(_NEAREST * size - 1, _FARTHEST * size + 1, _STEP)
    slips = np.mgrid[-1:1:17j, -1:1:17j].reshape(2, -1).T
    centers = start + _SLIP * size * slips[np.hypot(*slips.T) <= 1]
    center: Floats = max(centers, key=lambda one: _paired(_edges(layers, one, radii)).max(1).sum())
    for _ in range(6):
        edges = _edges(layers, center, radii)
        places = _paired(edges).argmax(axis=1)
        ahead, behind = _STEP * _middles(edges, places)
        slip = (ahead - behind) / 2
        strength = edges[:, np.arange(len(places)), places].min(axis=0)
        weight = strength / (strength + 2 * NOISE) / (1 + (slip / _AGREEMENT) ** 2)
        center = center + np.linalg.lstsq(_RAYS[0] * weight[:, None], slip * weight)[0]
    is_joined = np.abs(np.log(radii[places] / np.roll(radii[places], 1))) < 0.2
    is_within = (places > 0) & (places < len(radii) - 1)  # or it is the flank of some other edge
    shows = is_joined & is_within & (strength > NOISE) & (np.abs(slip) < _AGREEMENT)
    is_near = np.hypot(*(center - start)) < _SLIP * size
    return center if is_near and shows.mean() > _CLEAR else None


def _edges(layers: Patch, center: Floats, radii: Floats) -> Floats:
    """(2, rays, radii): the change of colour over a pixel, along each ray and its opposite.

    `layers` is the frame, and its difference from the plate. An edge in the scenery shows in the
    first if it is in view, and in the second if it is behind the object. The outline is in both.
    """
    reach = np.r_[radii[0] - _STEP, radii, radii[-1] + _STEP]
    x, y = (center + _RAYS.reshape(-1, 1, 2) * reach[:, None]).astype(np.float32).transpose(2, 0, 1)
    colors = np.array([cv2.remap(one, x, y, cv2.INTER_CUBIC) for one in np.dsplit(layers, 2)])
    changes = np.linalg.norm(colors[:, :, 2:] - colors[:, :, :-2], axis=3)
    return changes.min(axis=0).reshape(2, -1, len(radii))


def _paired(edges: Floats) -> Floats:
    """How well an edge shows on both sides, and on the next rays too. Faint ones count as well."""
    both = (edges / (edges + 4 * NOISE)).prod(axis=0)
    return gaussian_filter1d(both, 1.5, axis=0, mode="wrap")


def _middles(edges: Floats, places: NDArray[np.intp]) -> Floats:
    """Of the edges near each ray's place, in steps."""
    steps = np.arange(edges.shape[2])
    weight = edges**3 * np.exp(-((steps - places[:, None]) ** 2) / 18) + 1e-9
    return weight @ steps / weight.sum(axis=2)
