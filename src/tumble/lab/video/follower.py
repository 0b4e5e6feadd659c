"""Following one object from frame to frame, and knowing when it is lost."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.appearance import Appearance, Match, Pose
from tumble.lab.video.background import Background
from tumble.lab.video.camera import Disc, transformed
from tumble.lab.video.clip import Image
from tumble.lab.video.images import Patch, Pyramid, from_level, level_for, to_level

_VISIBLE, _LEAST_SCORE = 0.2, 0.5
_FIRST_SCORE = 0.8  # stands for the usual one until there is one
_ACCEPTED, _ALIKE, _SURE = 0.7, 0.85, 0.92  # shares of the object's usual score
_JUMP = 8  # sizes; the most by which one frame may find it off its course
_CANDIDATES = 4


class _Sighting(NamedTuple):
    number: int
    pixel: Floats
    angle: float
    is_sure: bool


class Follower:
    """For each frame call `begin`, `find` and `end`. Inside, pixels are those of a halved frame."""

    def __init__(self, pyramid: Pyramid, at: Floats, size: float, plate: Patch | None) -> None:
        self._level = level_for(size)
        self._size = size / 2**self._level
        self._image, center = pyramid[self._level], to_level(at, self._level)
        self._appearance = Appearance(self._image, center, self._size, plate)
        self._background = Background(self._image, center, plate, self._appearance.silhouette)
        self._pose = Pose(center, 0.0, np.zeros(2))
        self._velocity, self._spin, self._top_speed = np.zeros(2), 0.0, 0.0  # all for one frame
        self._elapsed = 0.0  # frames' worth of time since it was last found
        self._missed = 0
        self._usual: float | None = None
        self._last_seen: tuple[Image, Image] | None = None  # the frame, and its background
        self._lookalikes: list[Floats] | None = None  # looked for only when it matters
        self._found: list[_Sighting] = []
        self._suspects: list[Floats] = []
        self._start = self._image

    @property
    def disc(self) -> Disc:
        """Covers the object where it was last found, and its shadow."""
        radius = 1.2 * self._size + np.abs(self._pose.blur).max() / 2
        return self.place(self._pose), radius * 2**self._level

    @property
    def is_visible(self) -> bool:
        """Before the second frame: whether anything stands out at the point that was given."""
        return self._appearance.score(self._image, self._background.image, self._pose) > _VISIBLE

    def place(self, pose: Pose) -> Floats:
        return from_level(pose.center, self._level)

    def begin(self, pyramid: Pyramid, elapsed: float, moved: Floats) -> None:
        """Take a frame that is `elapsed` frames later, for which the camera has `moved`."""
        self._image = pyramid[self._level]
        self._elapsed += elapsed
        before = self.place(self._pose)
        shift = (transformed(moved, before) - before) / 2**self._level
        self._pose = self._pose._replace(center=self._pose.center + shift)
        self._background.shift(shift)
        self._appearance.relight(self._background.relight(self._image))

    def find(self, taken: Sequence[Floats] = ()) -> Match | None:
        """Where it is in this frame, apart from the places `taken`; None if that is in doubt."""
        travel = self._velocity * self._elapsed
        course = Pose(self._pose.center + travel, self._pose.angle + self._spin, self._pose.blur)
        near = self._size + 0.5 * min(self._elapsed, 2) * np.hypot(*self._velocity)

        def free(matches: list[Match]) -> list[Match]:
            others = [to_level(place, self._level) for place in taken]
            return [one for one in matches if all(self._apart(one, place) for place in others)]

        if self._usual and not self._missed:
            matches = free(self._matches(self._image, self._background.image, course, near))
            if matches and self._is_sure(matches[0]):
                return self._choose(matches, course)
        reach = max(self._image.shape) if self._missed else self._reach()
        last = course._replace(center=self._pose.center)
        matches = free(self._matches(self._image, self._background.image, last, reach))
        self._suspects = [one.pose.center for one in matches]
        match = self._choose(matches, course)
        if self._missed or not match or _distance(match, course.center) > near:
            match = self._choose(self._unclaimed(matches, course, near), course)
        return match

    def end(self, number: int, match: Match | None, others: Sequence[Disc]) -> None:
        if match:
            self._accept(number, match)
        else:
            # Just before it is lost, it may be half hidden, and then its centre seems to move.
            while not self._missed and self._found and not self._found[-1].is_sure:
                self._found.pop()
            self._missed += 1
        covered = [self.disc, *others]
        discs = [(to_level(at, self._level), radius / 2**self._level) for at, radius in covered]
        if not match:  # a slow object would fade into the background before it was found again
            discs += [(place, self._size) for place in self._suspects]
        self._background.update(self._image, discs)

    def sightings(self) -> dict[int, Floats]:
        """The object's pixel in each frame after the first in which it was found."""
        axle = self._appearance.axle * 2**self._level
        # A point off the middle of a ball would wobble as it rolls.
        turned = complex(*axle) * np.expm1([1j * one.angle for one in self._found])
        pairs = zip(self._found, turned, strict=True)
        return {one.number: one.pixel + (by.real, by.imag) for one, by in pairs}

    def _accept(self, number: int, match: Match) -> None:
        pose, elapsed = match.pose, self._elapsed
        self._velocity = (pose.center - self._pose.center) / elapsed
        self._spin = 0.7 * (pose.angle - self._pose.angle) / elapsed
        self._top_speed = max(self._top_speed, np.hypot(*self._velocity))
        self._pose, self._elapsed, self._missed = pose, 0.0, 0
        self._found.append(_Sighting(number, self.place(pose), pose.angle, self._is_sure(match)))
        self._last_seen, self._lookalikes = (self._image, self._background.image), None
        usual = self._usual or match.score
        self._usual = usual + max(0.05, 1 / len(self._found)) * (match.score - usual)
        self._appearance.learn(self._image, self._background.image, pose)

    def _is_sure(self, match: Match) -> bool:
        return match.score > _SURE * (self._usual or _FIRST_SCORE)

    def _matches(self, image: Image, background: Image, pose: Pose, reach: float) -> list[Match]:
        """Those that are good enough to be the object, best first."""
        peaks = self._appearance.search(image, background, pose, reach)
        least = max(_LEAST_SCORE, _ACCEPTED * (self._usual or _FIRST_SCORE))
        peaks = [one for one in peaks[:_CANDIDATES] if one.score > 0.7 * peaks[0].score]
        aligned = [self._align(image, background, peak.pose) for peak in peaks]
        matches: list[Match] = []
        for match in sorted(aligned, key=lambda one: -one.score):
            if match.score > least and all(self._apart(match, one.pose.center) for one in matches):
                matches.append(match)
        return matches

    def _align(self, image: Image, background: Image, pose: Pose) -> Match:
        """The shutter's time is not known, so several lengths of blur are tried."""
        travel = (pose.center - self._pose.center) / max(self._elapsed, 1)
        blurs = [self._pose.blur, 0.3 * travel, 0.6 * travel, travel]
        poses = [pose._replace(blur=one) for one in blurs if 0.2 < np.hypot(*one) / self._size < 5]
        pose = pose._replace(blur=np.zeros(2))
        if poses:
            pose = max(pose, *poses, key=lambda one: self._appearance.score(image, background, one))
        return self._appearance.align(image, background, pose)

    def _choose(self, matches: list[Match], course: Pose) -> Match | None:
        """The best, or among equals the one that is clearly nearest to its course."""
        nearest = min(matches, key=lambda one: _distance(one, course.center), default=None)
        # Half hidden behind a lookalike, it scores less than that does.
        equals = [
            one
            for one in matches
            if one.score > (_ALIKE if one is nearest and self._usual else _SURE) * matches[0].score
        ]
        equals.sort(key=lambda one: _distance(one, course.center))
        misses = [_distance(one, course.center) for one in equals]
        return equals[0] if equals and all(miss > 2 * misses[0] for miss in misses[1:]) else None

    def _unclaimed(self, matches: list[Match], course: Pose, near: float) -> list[Match]:
        """Without those that go on from something which was in view together with the object."""
        if self._lookalikes is None:
            # The first frame is its own background, so the one after it has to serve.
            image, background = self._last_seen or (self._start, self._image)
            others = self._matches(image, background, self._pose, max(image.shape))
            self._lookalikes = [
                one.pose.center
                for one in others
                if one.score > _ALIKE * others[0].score and self._apart(one, self._pose.center)
            ]
        left, is_any_hidden = list(matches), False
        for index, place in enumerate(self._lookalikes):
            nearest = min(left, key=lambda one: _distance(one, place), default=None)
            if nearest and _distance(nearest, place) < _distance(nearest, course.center):
                self._lookalikes[index] = nearest.pose.center
                left = [one for one in left if one is not nearest]
            else:
                is_any_hidden = True
        strangers = [one for one in left if self._is_stranger(one, course)]
        self._lookalikes += [one.pose.center for one in strangers]
        least = max(_FIRST_SCORE, _SURE * (self._usual or 0))
        farthest = 2 * near if is_any_hidden else math.inf
        return [
            one
            for one in left
            if one.score > least
            and _distance(one, course.center) < farthest
            and not any(one is stranger for stranger in strangers)
        ]

    def _reach(self) -> float:
        """How far it can have gone."""
        return float(_JUMP * self._size + 1.5 * self._top_speed * self._elapsed)

    def _is_stranger(self, match: Match, course: Pose) -> bool:
        """Whether it is out of reach, or comes in by an edge far from where the object was lost."""
        size = np.array(self._image.shape[1::-1])
        then, now = (np.append(at, size - at) for at in (self._pose.center, match.pose.center))
        margin = self._size + self._top_speed
        edges = then[now < margin]
        is_entering = edges.size and min(*edges, _distance(match, course.center)) > 2 * margin
        is_too_far = _distance(match, self._pose.center) > self._reach()
        return bool(self._missed and (is_entering or is_too_far))

    def _apart(self, match: Match, place: Floats) -> bool:
        return _distance(match, place) > 0.4 * self._size


def _distance(match: Match, place: Floats) -> float:
    return math.dist(match.pose.center, place)
