"""Fitting every track in a list of files and folders, so that no failure stops the rest."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import POSITIVE, number, suggest
from tumble._files import as_path
from tumble.errors import InputError, TumbleError
from tumble.lab.fitting.checks import EARTH_GRAVITY
from tumble.lab.fitting.drag.analysis import checked_gravity, checked_object, fit
from tumble.lab.fitting.drag.result import Fit
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.experiments.analysis import EXPERIMENTS, fit_experiment, recognise
from tumble.lab.fitting.result import SceneFit
from tumble.lab.reading.calibration import Calibration
from tumble.lab.reading.tracks import read_calibrated
from tumble.lab.track import Track

TRACK_SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".xlsx", ".xlsm", ".xls")
KINDS = ("throw", *EXPERIMENTS)

_LONGEST_STEM = 50  # characters, of up to 4 bytes each


@dataclass(frozen=True)
class Settings:
    """Keywords for `read_tracks` and for `fit`, checked once so that no file is blamed for them."""

    reading: dict[str, Any]
    fitting: dict[str, Any]
    experiment: str | None
    """None to recognise it."""
    start: float | None
    end: float | None

    def __post_init__(self) -> None:
        if self.experiment not in (None, *KINDS):
            raise InputError(
                f"experiment= is {self.experiment!r}. {suggest(self.experiment, KINDS)}"
            )
        Camera.checked(self.fitting["roll_error_deg"], self.fitting["scale_error"])
        checked_gravity(self.fitting["gravity"])
        checked_object(self.fitting["mass"], self.fitting["radius"], self.fitting["area"])
        for name in "fps", "scale":
            if self.reading[name] is not None:
                number(f"{name}=", self.reading[name], POSITIVE)
        for name, value in ("start=", self.start), ("end=", self.end):
            if value is not None:
                number(name, value)

    def read(self, path: Path, with_videos: bool) -> list[Track]:
        """Beside videos the scale is for pixels, so a table keeps any unit that it states."""
        given = self.reading
        calibration = Calibration(given["fps"], given["scale"], given["y_down"], not with_videos)
        return read_calibrated(path, calibration, given["columns"], given["decimal"])

    @property
    def for_experiments(self) -> dict[str, Any]:
        shared = {name: self.fitting[name] for name in ("mass", "roll_error_deg", "scale_error")}
        return shared | {"gravity": checked_gravity(self.fitting["gravity"]) or EARTH_GRAVITY}


class Videos(NamedTuple):
    is_clip: Callable[[Path], bool]
    tracks: Callable[[Path], list[Track]]
    overlay: str | None
    """The format in which to draw each fit on its clip, if any."""


@dataclass(frozen=True)
class Outcome:
    """One row of the summary: a track's fit, or why there is none."""

    path: Path
    name: str
    fit: Fit | SceneFit | None = None
    error: str | None = None
    figure: str | None = None
    overlay: str | None = None
    """The name for the fit drawn on its video, if it has one."""


def fit_files(
    sources: Sequence[str],
    settings: Settings,
    videos: Videos,
    results_in: Callable[[Path], Iterable[Path]],
    report: Callable[[int, int], None],
) -> list[Outcome]:
    """`results_in` gives the files that a folder holds from an earlier run, and are no tracks."""
    outcomes: list[Outcome] = []
    files: dict[str, Path] = {}  # by real path, so that one named twice is fitted once
    listed: list[Path] = []
    for source in map(as_path, sources):
        try:
            is_folder = os.path.isdir(source)  # noqa: PTH112
            paths = _files_in(source, videos, results_in(source)) if is_folder else [source]
        except InputError as error:
            outcomes.append(Outcome(source, source.name, error=str(error)))
            continue
        listed += paths if is_folder else []
        for path in paths:
            files.setdefault(os.path.realpath(path), path)

    clips = [path for path in files.values() if videos.is_clip(path)]
    tables = {
        path: _tracks_or_error(partial(settings.read, path, bool(clips)))
        for path in files.values()
        if path not in clips
    }
    tracked = _tracked_already(set(clips) & set(listed) - set(map(as_path, sources)), tables)
    for done, path in enumerate(files.values()):
        report(done, len(files))
        if path in tracked:
            continue
        found = tables[path] if path in tables else _tracks_or_error(partial(videos.tracks, path))
        if isinstance(found, TumbleError):
            outcomes.append(Outcome(path, path.stem, error=str(found)))
            continue
        notes = [
            f"{clip.name} was not tracked, as this table has its name."
            for clip, table in tracked.items()
            if table == path
        ]
        outcomes += _fit_tracks(path, found, settings, notes)
    return list(_with_figures(outcomes, videos))


def _tracks_or_error(read: Callable[[], list[Track]]) -> list[Track] | TumbleError:
    try:
        return read()
    except TumbleError as error:
        return error


def _tracked_already(
    clips: Iterable[Path], tables: dict[Path, list[Track] | TumbleError]
) -> dict[Path, Path]:
    """The clips beside which a table of the same name holds tracks, and that table for each."""
    sound = {path.with_suffix(""): path for path, one in tables.items() if isinstance(one, list)}
    return {clip: table for clip in sorted(clips) if (table := sound.get(clip.with_suffix("")))}


def _files_in(folder: Path, videos: Videos, results: Iterable[Path]) -> list[Path]:
    earlier = set(map(os.path.realpath, results))
    try:
        paths = [
            path
            for path in sorted(folder.iterdir())
            if (path.suffix.lower() in TRACK_SUFFIXES or videos.is_clip(path))
            and not path.name.startswith((".", "~$"))  # hidden, or Excel's lock on an open file
            and not path.is_dir()
        ]
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}.") from None
    if not paths:
        raise InputError(
            f"{folder} holds no {', '.join(TRACK_SUFFIXES)} file and no video. Name the tracks' "
            "files instead."
        )
    if not (paths := [path for path in paths if os.path.realpath(path) not in earlier]):
        raise InputError(
            f"{folder} holds only the results of an earlier run. Name the folder of the tracks or "
            "the videos instead."
        )
    return paths


def _fit_tracks(
    path: Path, tracks: Sequence[Track], settings: Settings, notes: Sequence[str]
) -> list[Outcome]:
    def attempt(group: Sequence[Track], fitter: Callable[[list[Track]], Any]) -> Outcome:
        name = group[0].name if len(group) == 1 else path.stem
        try:
            within = [_between(track, settings.start, settings.end) for track in group]
            found = fitter(within)
        except TumbleError as error:
            return Outcome(path, name, error=str(error))
        about = *notes, *dict.fromkeys(note for track in group for note in track.notes)
        return Outcome(path, name, found and replace(found, notes=(*about, *found.notes)))

    kind, options = settings.experiment, settings.for_experiments
    if kind in EXPERIMENTS:
        groups = [tracks] if kind == "collision" else [[track] for track in tracks]
        return [attempt(one, partial(fit_experiment, experiment=kind, **options)) for one in groups]
    throws = [attempt([track], lambda one: fit(*one, **settings.fitting)) for track in tracks]
    if kind == "throw":
        return throws

    def recognised(group: Sequence[Track], as_throws: Sequence[Outcome]) -> Outcome | None:
        if not all(one.fit and one.fit.reason for one in as_throws):
            return None
        outcome = attempt(group, partial(recognise, **options))
        return outcome if outcome.fit else None

    if len(tracks) == 2 and (together := recognised(tracks, throws)):
        return [together]
    return [recognised([track], [one]) or one for track, one in zip(tracks, throws, strict=True)]


def _between(track: Track, start: float | None, end: float | None) -> Track:
    wanted = track.time >= (-np.inf if start is None else start)
    wanted &= track.time <= (np.inf if end is None else end)
    if not wanted.any():
        raise InputError(
            f"{track.source} runs from {track.time[0]:g} to {track.time[-1]:g} s, and start= "
            "and end= leave none of it. Give times within that span."
        )
    return track[wanted]


def _with_figures(outcomes: Sequence[Outcome], videos: Videos) -> Iterator[Outcome]:
    """Give each fit a file name that no other has, even where case is ignored."""
    taken: set[str] = set()
    for outcome in outcomes:
        if outcome.fit is None:
            yield outcome
            continue
        file, name = outcome.path.stem, outcome.name
        label = name if name.startswith(file) else f"{file}-{name}"
        stem = re.sub(r"[^\w.-]+", "-", label)[:_LONGEST_STEM].strip("-.") or "track"
        stems = itertools.chain([stem], (f"{stem}-{copy}" for copy in itertools.count(2)))
        stem = next(one for one in stems if one.casefold() not in taken)
        taken.add(stem.casefold())
        is_drawn = videos.overlay and videos.is_clip(outcome.path) and not outcome.fit.reason
        video = f"{stem}-fit.{videos.overlay}" if is_drawn else None
        yield replace(outcome, figure=f"{stem}.png", overlay=video)
