"""Following one object from frame to frame, and knowing when it is lost."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.appearance import Appearance, Pose
from tumble.lab.video.background import Background
from tumble.lab.video.camera import Disc, transformed
from tumble.lab.video.images import Pyramid, from_level, level_for, to_level
from tumble.lab.video.lookalikes import Lookalikes, miss
from tumble.lab.video.matching import Match, Matcher
from tumble.lab.video.plates import Plate
from tumble.lab.video.segmentation import segment

_VISIBLE, _POSSIBLE, _GOOD = 0.2, 0.62, 0.8  # scores
_ALIKE, _SURE = 0.85, 0.92  # shares of the object's usual score
_TRIAL = 3  # frames, in which a new template must do well, or it is of more than the object
_ON_COURSE, _SAME_PLACE = 0.2, 0.4  # sizes
_JUMP = 8  # sizes; how far one frame may find it from where its speed would take it
_SHUTTERS = (0.0, 0.25, 0.5, 0.75, 1.0)  # shares of a frame's time, to try for the blur


class _Sighting(NamedTuple):
    number: int
    pixel: Floats
    angle: float
    is_sure: bool


class Follower:
    """For each frame call `begin`, `find` and `end`.

    Inside, lengths are in the pixels of a halved frame, and times are in frames.
    """

    def __init__(self, pyramid: Pyramid, at: Floats, size: float, plate: Plate) -> None:
        self._level = level_for(size)
        self._size = size / 2**self._level
        image, center = pyramid[self._level], to_level(at, self._level)
        parts = segment(image, center, self._size, plate)
        self._appearance = Appearance(image, center, self._size, parts)
        self._background = Background(image, center, parts.behind)
        self._matcher = Matcher(self._appearance, image, self._background.image)
        self._last_seen = image
        self._pose = Pose(center, 0.0, np.zeros(2))
        self._velocity, self._spin, self._top_speed = np.zeros(2), 0.0, 0.0
        self._pace = 0.0  # its recent speed, which outlasts a repeated frame
        self._elapsed, self._missed = 0.0, 0  # since it was last found
        self._usual = _GOOD
        self._sightings: list[_Sighting] = []
        self._count = 0
        self._lookalikes: Lookalikes | None = None  # looked for only when it matters
        self._suspects: list[Match] = []

    @property
    def is_visible(self) -> bool:
        """Before the second frame: whether anything stands out at the point that was given."""
        return self._matcher.align([self._pose]).score > _VISIBLE

    @property
    def disc(self) -> Disc:
        """Covers the object where it was last found, and its shadow."""
        radius = self._appearance.half + 0.3 * self._size + np.abs(self._pose.blur).max() / 2
        return self.pixel(self._pose), radius * 2**self._level

    def pixel(self, pose: Pose) -> Floats:
        return from_level(pose.center, self._level)

    def begin(self, pyramid: Pyramid, elapsed: float, moved: Floats) -> None:
        """Take a frame that is `elapsed` frames later, for which the camera has `moved`."""
        image, before = pyramid[self._level], self.pixel(self._pose)
        shift = (transformed(moved, before) - before) / 2**self._level
        self._elapsed += elapsed
        self._pose = self._pose._replace(center=self._pose.center + shift)
        self._background.shift(shift)
        self._appearance.relight(self._background.relight(image))
        self._matcher = Matcher(self._appearance, image, self._background.image)

    def find(self, taken: Sequence[Floats] = ()) -> Match | None:
        """Where it is in this frame, apart from the pixels `taken`; None if that is in doubt."""
        course = self._pose.center + self._velocity * self._elapsed
        pose = Pose(course, self._pose.angle + self._spin, self._pose.blur)
        slowing = self._pace - math.hypot(*self._velocity)
        near = self._size + 0.5 * min(self._elapsed, 2) * self._pace + slowing

        def free(matches: list[Match]) -> list[Match]:
            places = [to_level(pixel, self._level) for pixel in taken]
            return [one for one in matches if all(self._apart(one, place) for place in places)]

        if self._count and not self._missed:
            for quick in free([self._align(self._matcher, pose, is_thorough=False)]):
                if miss(quick, course) < _ON_COURSE * self._size and self._is_sure(quick):
                    return quick
            matches = free(self._matches(self._matcher, pose, near))
            if matches and self._is_sure(matches[0]):
                return self._choose(matches, course)
        reach = max(self._matcher.image.shape) if self._missed else self._reach()
        last = pose._replace(center=self._pose.center)
        self._suspects = free(self._matches(self._matcher, last, reach))
        match = self._choose(self._suspects, course)
        if match and not self._missed and miss(match, course) < near:
            return match
        return self._choose(self._beyond_doubt(self._suspects, course, near), course)

    def end(self, number: int, match: Match | None, others: Sequence[Disc]) -> None:
        if match:
            self._accept(number, match)
        else:
            # Just before it is lost it may be half hidden, and then its centre seems to move.
            while not self._missed and self._sightings and not self._sightings[-1].is_sure:
                self._sightings.pop()
            self._missed += 1
        factor = 2**self._level
        kept = [(to_level(at, self._level), radius / factor) for at, radius in (self.disc, *others)]
        if not match:  # a slow object would fade into the background before it was found again
            kept += [(one.pose.center, self._size) for one in self._suspects]
        self._background.update(self._matcher.image, kept)

    def sightings(self) -> dict[int, Floats]:
        """The object's pixel in each frame after the first in which it was found."""
        # A point off the middle of a ball would wobble as it rolls.
        axle = complex(*self._appearance.axle) * 2**self._level
        wobbles = axle * np.expm1([1j * one.angle for one in self._sightings])
        pairs = zip(self._sightings, wobbles, strict=True)
        return {one.number: one.pixel + (wobble.real, wobble.imag) for one, wobble in pairs}

    def _accept(self, number: int, match: Match) -> None:
        pose = match.pose
        self._velocity = (pose.center - self._pose.center) / self._elapsed
        self._spin = 0.7 * (pose.angle - self._pose.angle) / self._elapsed
        self._pace = max(0.9 * self._pace, math.hypot(*self._velocity))
        self._top_speed = max(self._top_speed, self._pace)
        self._pose, self._elapsed, self._missed = pose, 0.0, 0
        self._last_seen, self._lookalikes = self._matcher.image, None
        sighting = _Sighting(number, self.pixel(pose), pose.angle, self._is_sure(match))
        self._sightings.append(sighting)
        self._count += 1
        self._usual += max(0.05, 1 / self._count) * (match.score - self._usual)
        self._appearance.learn(pose, match.comparison)

    def _matches(self, matcher: Matcher, pose: Pose, reach: float) -> list[Match]:
        """Those that are good enough to be the object, best first."""
        peaks = matcher.search(pose, reach)
        aligned = [self._align(matcher, pose._replace(center=peak)) for peak in peaks]
        least = _POSSIBLE if self._count >= _TRIAL else _GOOD
        matches: list[Match] = []
        for match in sorted(aligned, key=lambda one: -one.score):
            if match.score > least and all(self._apart(match, one.pose.center) for one in matches):
                matches.append(match)
        return matches

    def _align(self, matcher: Matcher, pose: Pose, is_thorough: bool = True) -> Match:
        """With the last blur, and with that of each time of the shutter, or of one in its turn."""
        travel = (pose.center - self._pose.center) / max(self._elapsed, 1)
        shutters = _SHUTTERS if is_thorough else [_SHUTTERS[self._count % len(_SHUTTERS)]]
        blurs = [self._pose.blur, *(shutter * travel for shutter in shutters)]
        distinct = {tuple(one * (0.2 < math.hypot(*one) / self._size < 5) + 0) for one in blurs}
        return matcher.align([pose._replace(blur=np.array(blur)) for blur in sorted(distinct)])

    def _choose(self, matches: list[Match], course: Floats) -> Match | None:
        """The best, or among equals the one that is clearly nearest to its course."""
        by_miss = sorted(matches, key=lambda one: miss(one, course))
        # Half hidden behind a lookalike, it scores less than that does.
        shares = [_ALIKE if self._count and not n else _SURE for n in range(len(matches))]
        pairs = zip(by_miss, shares, strict=True)
        equals = [one for one, share in pairs if one.score > share * matches[0].score]
        misses = [miss(one, course) for one in equals]
        return equals[0] if equals and all(far > 2 * misses[0] for far in misses[1:]) else None

    def _beyond_doubt(self, matches: list[Match], course: Floats, near: float) -> list[Match]:
        """After a loss or a jump, a match must be good, and cannot be some other thing."""
        if self._lookalikes is None:
            # The first frame is its own background, so the one after it has to serve.
            background = self._background.image if self._count else self._matcher.image
            then = Matcher(self._appearance, self._last_seen, background)
            others = self._matches(then, self._pose, max(background.shape))
            alike = [one for one in others if one.score > _ALIKE * others[0].score]
            for match in matches:  # one that moves slowly was at nearly the same place
                if (before := then.align([match.pose])).score > _ALIKE * match.score:
                    alike += [before] * all(self._apart(before, one.pose.center) for one in alike)
            places = [one.pose.center for one in alike if self._apart(one, self._pose.center)]
            self._lookalikes = Lookalikes(places)
        left = self._lookalikes.leave(matches, course, lambda one: self._is_stranger(one, course))
        if self._lookalikes.is_any_hidden:
            left = [one for one in left if miss(one, course) < 2 * near]
        allowed = self._size / 2 if self._count and not self._missed else 0
        return [one for one in left if self._is_sure(one) or miss(one, course) < allowed]

    def _is_stranger(self, match: Match, course: Floats) -> bool:
        """Whether it is out of reach, or comes in by an edge far from where the object was lost."""
        size = np.array(self._matcher.image.shape[1::-1])
        then, now = (np.append(at, size - at) for at in (self._pose.center, match.pose.center))
        margin = self._size + self._top_speed
        edges = then[now < margin]
        is_entering = edges.size and min(*edges, miss(match, course)) > 2 * margin
        is_too_far = miss(match, self._pose.center) > self._reach()
        return bool(self._missed and (is_entering or is_too_far))

    def _reach(self) -> float:
        """How far it can have gone."""
        return _JUMP * self._size + 1.5 * self._top_speed * self._elapsed

    def _is_sure(self, match: Match) -> bool:
        return match.score > max(_GOOD, _SURE * self._usual)

    def _apart(self, match: Match, place: Floats) -> bool:
        return miss(match, place) > _SAME_PLACE * self._size
