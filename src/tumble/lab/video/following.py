"""One pass through a clip, with the camera and every object followed."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.errors import InputError
from tumble.lab.video.camera import Camera
from tumble.lab.video.clip import Frame
from tumble.lab.video.follower import Follower
from tumble.lab.video.images import Pyramid
from tumble.lab.video.matching import Match
from tumble.lab.video.outline import centered
from tumble.lab.video.plates import Plate


class Observations(NamedTuple):
    """One entry for each frame."""

    stamps: Floats
    """NaN where the file has none."""
    pixels: Floats
    """(objects, frames, 2), NaN where an object was lost."""
    views: Floats
    """(frames, 3, 3), as `Camera.view`, and NaN where the scenery did not show it."""
    drifts: Floats
    """As `Camera.drift`, and NaN where the camera was lost."""


def follow(
    first: Frame,
    rest: Iterator[Frame],
    points: Floats,
    sizes: Floats,
    plates: Sequence[Plate],
    rate: float,
    report: Callable[[int], object],
) -> Observations:
    pyramid = Pyramid(first.image)
    starts = [centered(pyramid, *hint) for hint in zip(points, sizes, plates, strict=True)]
    followers = [
        Follower(pyramid, at, size, plate) for (at, plate), size in zip(starts, sizes, strict=True)
    ]
    for follower, (x, y) in zip(followers, points, strict=True):
        if not follower.is_visible:
            raise InputError(
                f"Nothing stands out at ({x:g}, {y:g}) in frame {first.number} of {first.source}. "
                "Pass at= with the object's centre and size= with its width, or another first=."
            )
    camera = Camera(pyramid, [one.disc for one in followers])
    stamps, views, drifts = [first.stamp], [camera.view], [0.0]
    for index, frame in enumerate(rest, 1):
        pyramid, before = Pyramid(frame.image), camera.view
        is_known = camera.follow(pyramid, [one.disc for one in followers])
        gap = (frame.stamp - stamps[-1]) * rate
        for follower in followers:
            follower.begin(pyramid, gap if gap > 0 else 1, camera.view @ np.linalg.inv(before))
        for follower, match in zip(followers, _share_out(followers, sizes), strict=True):
            follower.end(index, match, [one.disc for one in followers if one is not follower])
        stamps.append(frame.stamp)
        views.append(camera.view if is_known else np.full((3, 3), np.nan))
        drifts.append(np.nan if camera.is_lost else camera.drift)
        report(index)
    pixels = np.full((len(points), len(stamps), 2), np.nan)
    pixels[:, 0] = [at for at, _ in starts]
    for path, follower in zip(pixels, followers, strict=True):
        for index, pixel in follower.sightings().items():
            path[index] = pixel
    return Observations(np.array(stamps), pixels, np.array(views), np.array(drifts))


def _share_out(followers: Sequence[Follower], sizes: Floats) -> list[Match | None]:
    """Where two find the same thing, the better match keeps it and the other looks again."""
    matches = [follower.find() for follower in followers]
    taken: list[Floats] = []
    for index in np.argsort([-match.score if match else 0 for match in matches]):
        follower, match = followers[index], matches[index]
        if match and any(
            math.dist(follower.pixel(match.pose), at) < sizes.min() / 3 for at in taken
        ):
            matches[index] = match = follower.find(taken)
        if match:
            taken.append(follower.pixel(match.pose))
    return matches
