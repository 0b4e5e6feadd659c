"""Telling a lost object from the things that look like it."""

import math
from collections.abc import Callable, Sequence

from tumble._checks import Floats
from tumble.lab.video.matching import Match


class Lookalikes:
    """What was in view together with the object is not the object, wherever it goes next."""

    def __init__(self, places: Sequence[Floats]) -> None:
        self._places = list(places)
        self.is_any_hidden = False

    def leave(
        self, matches: Sequence[Match], course: Floats, is_stranger: Callable[[Match], bool]
    ) -> list[Match]:
        """Move each to the nearest of this frame's `matches`, and return those that are left.

        One that is nearer to the object's `course` is left. A stranger becomes a lookalike.
        """
        left, self.is_any_hidden = list(matches), False
        for index, place in enumerate(self._places):
            nearest = min(left, key=lambda one: miss(one, place), default=None)
            if nearest and miss(nearest, place) < miss(nearest, course):
                self._places[index] = nearest.pose.center
                left = [one for one in left if one is not nearest]
            else:
                self.is_any_hidden = True
        self._places += [one.pose.center for one in left if is_stranger(one)]
        return [one for one in left if not is_stranger(one)]


def miss(match: Match, place: Floats) -> float:
    return math.dist(match.pose.center, place)
