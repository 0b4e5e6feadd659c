"""Telling the object from its surroundings in the first frame."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.images import NOISE, Patch, crop, distance, offsets
from tumble.lab.video.libraries import cv2
from tumble.lab.video.plates import Plate

CORE, REACH = 0.35, 0.8
"""The radii within which all is taken to be the object, and beyond which none of it is."""
_RARE = 5e-3  # the commonness of a colour that the object does not have


class Segmentation(NamedTuple):
    """Squares about the whole pixel nearest to the object's centre."""

    radius: Patch
    """From the centre in sizes, but never more than a half along a long object."""
    opacity: Patch
    """Whether a pixel's colour is commoner in the object's core than around it."""
    behind: Patch


def segment(image: Image, center: Floats, size: float, plate: Plate) -> Segmentation:
    (later, is_clear), half = plate, len(plate.square) // 2
    seen, radius = crop(image, np.round(center), half), np.hypot(*offsets(half)) / np.float32(size)
    change = distance(seen, later)
    is_changed = change > 0.3 * change[radius < 0.5].mean() + NOISE
    is_core = radius < CORE
    # A ring has no core, and an object that never moves changes nothing.
    areas = [area & is_changed for area in (is_core, radius < 0.5) if is_changed[area].mean() > 0.2]
    own = seen[[*areas, is_core][0]]
    likeness, later_likeness = _commonness(seen, own), _commonness(later, own)
    if (body := _body(is_changed & (likeness > _RARE), radius)).any():
        away = cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 3) / np.float32(size)
        radius = np.minimum(radius, 0.5 + away)
    opacity = _opacity(seen, radius, likeness)
    # The plate shows the object too, unless that went far. Where both do, paint over it.
    is_kept = (radius > REACH) | ((later_likeness > 3 * likeness) & ~is_core)
    behind = np.where(is_kept[..., None], seen, later).round().astype(np.uint8)
    is_hidden = (opacity > 0.4) & (change < 2 * NOISE) & (likeness > _RARE)
    if not is_clear:
        hidden = cv2.dilate(is_hidden.view(np.uint8), np.ones((5, 5), np.uint8))
        behind = cv2.inpaint(behind, hidden & ~is_changed, 3, cv2.INPAINT_TELEA)
    return Segmentation(radius, opacity, behind.astype(np.float32))


def _body(mask: Patch, radius: Patch) -> Patch:
    """The part of `mask` that is joined to the middle, and not just by a string or a touch."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    depth = cv2.distanceTransform(closed, cv2.DIST_L2, 3)
    deepest = np.argmax(depth * (radius < CORE))
    _, parts = cv2.connectedComponents((depth > 0.6 * depth.flat[deepest]).view(np.uint8))
    return (parts == parts.flat[deepest]) & (parts > 0)


def _opacity(seen: Patch, radius: Patch, likeness: Floats) -> Patch:
    prior = 1 / (1 + np.exp((radius - 0.5) / 0.1))
    own = prior * likeness
    other = (1 - prior) * _commonness(seen, seen[(radius > 1 - CORE) & (radius < 1)])
    return (own / (own + other)).astype(np.float32)


def _commonness(patch: Patch, colors: Patch) -> Floats:
    """For each pixel, the share of some (n, 3) `colors` that are like its own; never quite 0."""
    some = colors[:: 1 + len(colors) // 150]
    alike = np.exp(-cdist(patch.reshape(-1, 3), some, "sqeuclidean") / (8 * NOISE**2))
    return alike.sum(axis=1).reshape(patch.shape[:2]) / max(1, len(some)) + 1e-3
