"""The options by which commands track a video, and the clicks that stand in for them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tumble.errors import InputError

if TYPE_CHECKING:
    from tumble.lab.track import Track

_VIDEO = re.compile(r"\.(3gp|avi|flv|m2ts|m4v|mkv|mov|mp4|mpe?g|mts|ogv|webm|wmv)", re.IGNORECASE)
_KEYWORD = re.compile(r"(?<![\w/\\.-])(at|size|first|last|scale|ruler|fps)=(\d*)")

At = Annotated[
    list[str] | None,
    typer.Option(metavar="X,Y", help="The object's centre in a video, in pixels. Repeat for more."),
]
Size = Annotated[
    list[float] | None, typer.Option(metavar="PIXELS", help="Its width. Give one, or one for each.")
]
Objects = Annotated[int, typer.Option(metavar="N", min=1, help="How many objects to click.")]
First = Annotated[int, typer.Option(metavar="FRAME", min=0, help="The frame to start at, from 0.")]
Last = Annotated[int | None, typer.Option(metavar="FRAME", min=0, help="The frame to end at.")]
Ruler = Annotated[
    str | None,
    typer.Option(metavar="X1,Y1,X2,Y2,M", help="Two pixels of a video, and the metres between."),
]
Stabilize = Annotated[bool, typer.Option(help="Take out the camera's drift.")]


def is_video(path: Path) -> bool:
    return bool(_VIDEO.fullmatch(path.suffix))


@dataclass(frozen=True)
class Tracking:
    """How to track a video. Messages are in terms of options."""

    at: Sequence[Sequence[float]] = ()
    size: Sequence[float] = ()
    objects: int = 1
    first: int = 0
    last: int | None = None
    scale: float | None = None
    ruler: Sequence[float] | None = None
    fps: float | None = None
    stabilize: bool = True
    name: Sequence[str] = ()

    def completed(self, video: Path) -> "Tracking":
        """With whatever is missing clicked in a window. Call it from the main thread."""
        with_ruler = self.scale is None and self.ruler is None
        if self.at and not self.size:
            raise InputError("There is --at and no --size. Add the object's width in pixels.")
        if self.at and not with_ruler:
            return self
        from tumble.lab.video.clip import open_clip
        from tumble.lab.video.picking import has_display, pick

        if not has_display():
            with open_clip(video):  # a file that is no video is the first thing to say
                raise InputError(self._missing(video, with_ruler))
        objects = 0 if self.at else max(self.objects, len(self.size), len(self.name))
        picked = pick(video, self.first, objects, not self.size, with_ruler)
        done = replace(
            self,
            first=picked.first,
            at=self.at or picked.centers,
            size=self.size or picked.sizes,
            ruler=picked.ruler or self.ruler,
        )
        typer.echo(f"To do the same without clicking: {done._clicked()}", err=True)
        return done

    def tracks(
        self, video: Path, progress: Callable[[int, int], object] | None = None
    ) -> list["Track"]:
        """One for each object. Any that is too short to use is an error."""
        from tumble.lab.reading.runs import FEWEST_SAMPLES
        from tumble.lab.video.tracking import track_video

        try:
            tracks: list[Track] = track_video(
                video,
                self.at,
                self.size[0] if len(self.size) == 1 else self.size,
                first=self.first,
                last=self.last,
                scale=self.scale,
                ruler=self.ruler,
                fps=self.fps,
                name=list(self.name) or None,
                stabilize=self.stabilize,
                progress=progress,
            )
            for track, at in zip(tracks, self.at, strict=True):
                if len(track) < FEWEST_SAMPLES:
                    raise InputError(f"{video}, at {_listed(at)}: {track.notes[-1]}")
        except InputError as error:
            message = _KEYWORD.sub(lambda found: f"--{found[1]} {found[2]}".rstrip(), str(error))
            raise InputError(message) from None
        return tracks

    def _missing(self, video: Path, with_ruler: bool) -> str:
        needs = {
            "no object is marked": "--at X,Y with --size PIXELS" * (not self.at),
            "there is no scale": "--scale METRES_A_PIXEL or --ruler X1,Y1,X2,Y2,M" * with_ruler,
        }
        lacks = [lack for lack, remedy in needs.items() if remedy]
        return (
            f"In {video} {' and '.join(lacks)}, and no window can open to click in (that needs a "
            f"display, and Python's tkinter). Give {', and '.join(map(needs.__getitem__, lacks))}. "
            "`tumble track VIDEO --preview` draws the frame with its pixels numbered."
        )

    def _clicked(self) -> str:
        options = [f"--first {self.first}"]
        options += [f"--at {_listed(point)}" for point in self.at]
        options += [f"--size {size:g}" for size in self.size]
        return " ".join(options + ([f"--ruler {_listed(self.ruler)}"] if self.ruler else []))


def parse_points(texts: Sequence[str] | None) -> list[list[float]]:
    return [_numbers("--at", text, "131,208") for text in texts or ()]


def parse_ruler(text: str | None) -> list[float] | None:
    return None if text is None else _numbers("--ruler", text, "280,30,280,430,1.0")


def _numbers(option: str, text: str, example: str) -> list[float]:
    count = example.count(",") + 1
    try:
        numbers = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise InputError(f"{option} is {text!r}. Give {count} numbers, as in {option} {example}.")
    return numbers


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:g}" for number in numbers)
