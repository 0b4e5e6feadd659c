"""How the camera shifts, turns and zooms, from corners in the scenery."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.images import Patch, Pyramid
from tumble.lab.video.libraries import cv2

_LONGEST_SIDE = 500  # pixels, of the picture in which corners are followed
_CORNERS = 60
_FEWEST = 8  # corners that must agree
_PLENTY = 16  # corners, which do not all vanish by chance
_AGREEMENT = 0.7  # pixels
_LEAST_SPREAD = 0.3  # of the picture's diagonal; corners that span less may be on one mover
_BEYOND_NOISE = 4
_PATIENCE = 30  # frames in which the scenery does not show, before starting afresh
_FAINTEST = 2e-4  # a corner's strength, below which it may be noise
_FLOW = {"winSize": (15, 15), "maxLevel": 3, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}

Disc = tuple[Floats, float]
"""A centre and a radius, in pixels."""


class _Motion(NamedTuple):
    motion: Floats
    """From the key frame."""
    agreeing: int
    staying: int
    """How many corners are where they were expected."""
    scatter: float


class Camera:
    """Each frame is compared with a key frame, so errors add up only when that is replaced."""

    def __init__(self, pyramid: Pyramid, objects: Sequence[Disc]) -> None:
        self._level = max(0, int(np.ceil(np.log2(max(pyramid[0].shape) / _LONGEST_SIDE))))
        factor = 2**self._level
        self._enlarge = np.array([[factor, 0, 0], [0, factor, 0], [0, 0, 1.0]])
        self._enlarge[:2, 2] = (factor - 1) / 2
        self.view: Floats = np.eye(3)
        """Takes a pixel of the first frame to where that piece of scenery is now."""
        self.is_lost = False
        """Whether the scenery, which showed well, has gone from its place and is not found."""
        self._scatter, self._misses, self._support, self._staying = 0.0, 0, 0, 0
        self._before: Image | None = None
        self._set_key(self._gray(pyramid), objects)

    def follow(self, pyramid: Pyramid, objects: Sequence[Disc]) -> bool:
        """Bring `view` up to this frame, and return whether the scenery showed it."""
        gray = self._gray(pyramid)
        agreeing = self._find(gray)
        if not agreeing and self._before is not None:  # the key frame may be too old
            self._set_key(self._before, objects)
            agreeing = self._find(gray)
        self._support = agreeing or self._support
        self.is_lost = not agreeing and self._support >= _PLENTY and self._staying < _FEWEST / 2
        self._before = gray if agreeing else None
        # Starting afresh when it is lost would forget how far the camera has gone.
        self._misses = 0 if agreeing or self.is_lost else self._misses + 1
        if agreeing:
            moved = self._enlarge @ self._from_key @ np.linalg.inv(self._enlarge)
            self.view = moved @ self._key_view
        if 0 < agreeing < len(self._corners) / 2 or self._misses > _PATIENCE:
            self._set_key(gray, objects)
        return bool(agreeing)

    @property
    def drift(self) -> float:
        """How many pixels the middling corner is from where it would be in the first frame.

        It is 0 unless that is well beyond the corners' disagreement.
        """
        corners = transformed(self._enlarge, self._corners)
        moves = np.hypot(*(transformed(self.view, corners) - corners).T)
        drift = float(np.median(moves)) if len(moves) else 0.0
        return drift * (drift > _BEYOND_NOISE * self._scatter * 2**self._level)

    def _gray(self, pyramid: Pyramid) -> Image:
        """With its slow shading taken out, since optical flow takes brightness to be constant."""
        gray = cv2.cvtColor(pyramid[self._level], cv2.COLOR_RGB2GRAY)
        return cv2.addWeighted(gray, 1, cv2.blur(gray, (15, 15)), -1, 128)

    def _set_key(self, gray: Image, objects: Sequence[Disc]) -> None:
        scenery = (cv2.cornerMinEigenVal(gray, 7) > _FAINTEST).astype(np.uint8)
        for center, radius in objects:
            x, y, reach = (round(value / 2**self._level) for value in (*center, radius))
            cv2.circle(scenery, (x, y), reach + 8, 0, -1)
        apart = max(gray.shape) / 24
        corners = cv2.goodFeaturesToTrack(gray, _CORNERS, 1e-3, apart, mask=scenery, blockSize=7)
        self._corners = np.empty((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self._key, self._key_view, self._from_key, self._misses = gray, self.view, np.eye(3), 0

    def _find(self, gray: Image) -> int:
        """Return how many corners agree on the motion since the key frame, or 0 if too few."""
        if len(self._corners) < _FEWEST:
            return 0
        best = self._compare(gray, self._from_key)
        self._staying = best.staying
        if best.agreeing < len(self._corners) / 2:  # a knock may be too far for optical flow
            shift, _ = cv2.phaseCorrelate(*(_softened(one) for one in (self._key, gray)))
            knocked = self._compare(gray, np.column_stack([np.eye(3, 2), (*shift, 1)]))
            best = knocked if knocked.agreeing > 1.5 * best.agreeing else best
        if best.agreeing:
            self._from_key, self._scatter = best.motion, best.scatter
        return best.agreeing

    def _compare(self, gray: Image, guess: Floats) -> _Motion:
        expected = transformed(guess, self._corners).astype(np.float32)
        now, found, _ = cv2.calcOpticalFlowPyrLK(
            self._key, gray, self._corners, expected.copy(), **_FLOW
        )
        now, found = now.reshape(-1, 2), found.ravel() > 0
        staying = int((np.hypot(*(now - expected)[found].T) < _AGREEMENT).sum())
        unknown = _Motion(guess, 0, staying, 0.0)
        before, now = self._corners[found], now[found]
        if len(now) < _FEWEST:
            return unknown
        motion, agree = cv2.estimateAffinePartial2D(before, now, ransacReprojThreshold=_AGREEMENT)
        if motion is None:
            return unknown
        agree = agree.ravel() > 0
        still = np.hypot(*(now - before).T) < _AGREEMENT
        wide = _LEAST_SPREAD * math.hypot(*gray.shape)
        is_wide = _spread(before[agree]) > wide and agree.mean() > 0.2
        is_outvoted = _spread(before[still & ~agree]) > max(wide, _spread(before[agree]))
        if is_outvoted or (not is_wide and still.sum() >= max(_FEWEST, 0.8 * agree.sum())):
            motion, agree = np.eye(3)[:2], still  # the others are on something that moves
        elif not is_wide:
            return unknown
        misses = np.hypot(*(transformed(motion, before) - now).T)
        scatter = math.sqrt(np.mean(np.minimum(misses, _AGREEMENT) ** 2))
        return _Motion(np.vstack([motion, (0, 0, 1)]), int(agree.sum()), staying, scatter)


def transformed(view: Floats, points: Patch) -> Floats:
    return points @ view[:2, :2].T + view[:2, 2]


def _softened(gray: Image) -> Patch:
    """Coarse, so that a small turn does not spoil the correlation."""
    return cv2.pyrDown(gray).astype(np.float32) - 128


def _spread(points: Floats) -> float:
    if len(points) < _FEWEST:
        return 0.0
    ordered = np.sort(points, axis=0)
    return math.dist(ordered[1], ordered[-2])  # one stray corner does not count
