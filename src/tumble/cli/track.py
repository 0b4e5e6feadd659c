"""`tumble track`: from videos to tables of positions."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from tumble._files import as_path
from tumble.cli import video_options as video
from tumble.errors import InputError


def track(
    sources: Annotated[
        list[str], typer.Argument(metavar="VIDEO...", help="Videos, or folders of them.")
    ],
    at: video.At = None,
    size: video.Size = None,
    objects: video.Objects = 1,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What to call each object.")
    ] = None,
    first: video.First = 0,
    last: video.Last = None,
    scale: Annotated[float | None, typer.Option(metavar="M", help="Metres to a pixel.")] = None,
    ruler: video.Ruler = None,
    fps: Annotated[
        float | None, typer.Option(metavar="RATE", help="Pictures a second, for slow motion.")
    ] = None,
    stabilize: video.Stabilize = True,
    preview: Annotated[
        bool, typer.Option("--preview", help="Only draw the first frame, to read pixels from.")
    ] = False,
    out: Annotated[
        str, typer.Option(metavar="DIR", help="The folder to write to.")
    ] = "tumble-track",
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Follow objects through videos.

    Writes a CSV and a picture of the track for each video. A window asks for what the options
    leave out: the object, and a ruler. A video that cannot be tracked does not stop the rest, and
    makes the exit status 1.

    \b
    Examples:
      tumble track throw.mp4
      tumble track throw.mp4 --first 2 --at 131,208 --size 21 --scale 0.0025
      tumble track pucks.mp4 --objects 2
    """
    from tumble.cli.terminal import show

    points, marks = video.parse_points(at), video.parse_ruler(ruler)
    tracking = video.Tracking(
        points, size or (), objects, first, last, scale, marks, fps, stabilize, name or ()
    )
    results = []
    for stem, path in _named(sources).items():
        try:
            result = (_preview if preview else _track)(path, tracking, as_path(out), stem)
        except InputError as error:
            result = {"error": str(error)}
            typer.echo(f"tumble: {error}", err=True)
        else:
            if not as_json:
                show(*_lines(result))
        results.append({"video": str(path), **result})
    if as_json:
        typer.echo(json.dumps(results, indent=2))
    if any("error" in result for result in results):
        raise typer.Exit(1)


def _named(sources: Sequence[str]) -> dict[str, Path]:
    """Each video, by a name for its files that no other has."""
    named: dict[str, Path] = {}
    for source in map(as_path, sources):
        paths = [source]
        if source.is_dir():
            paths = sorted(one for one in source.glob("[!.]*") if video.is_video(one))
        if not paths:
            raise InputError(f"{source} holds no videos. Name a clip, or a folder of clips.")
        for path in paths:
            taken = {stem.casefold() for stem in named}
            stems = (f"{path.stem}-{n}" if n > 1 else path.stem for n in count(1))
            named[next(stem for stem in stems if stem.casefold() not in taken)] = path
    return named


def _preview(path: Path, tracking: video.Tracking, folder: Path, stem: str) -> dict[str, Any]:
    from tumble.cli.folder import output_folder
    from tumble.lab.video.pictures import save_frame

    name = f"{stem}-frame-{tracking.first}.png"
    with output_folder(folder, [name]) as staging:
        save_frame(path, tracking.first, staging / name)
    return {"tracks": [], "notes": [], "files": [str(folder / name)]}


def _track(path: Path, tracking: video.Tracking, folder: Path, stem: str) -> dict[str, Any]:
    from tumble.cli.folder import output_folder
    from tumble.cli.terminal import progress_bar
    from tumble.lab.video.pictures import save_tracks
    from tumble.lab.video.table import write_tracks

    table, picture = names = f"{stem}.csv", f"{stem}.png"
    with output_folder(folder, names) as staging:
        tracking = tracking.completed(path)
        with progress_bar(f"Tracking {path.name}") as report:
            tracks = tracking.tracks(path, report)
            write_tracks(tracks, staging / table)
            save_tracks(tracks, staging / picture)
    return {
        "tracks": [
            {"name": one.name, "found": len(one), "lost": one.skipped, "time": [*one.time[[0, -1]]]}
            for one in tracks
        ],
        "notes": list(tracks[0].notes),
        "files": [str(folder / name) for name in names],
    }


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [
        f"{one['name']}: found in {one['found']} frames from {one['time'][0]:.3f} to "
        f"{one['time'][1]:.3f} s, lost in {one['lost']}."
        for one in result["tracks"]
    ]
    return [*lines, *result["notes"], f"Wrote {' and '.join(result['files'])}"]
