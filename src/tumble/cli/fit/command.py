"""The arguments of `tumble fit`, and its steps."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from tumble._files import as_path
from tumble.cli import video_options as video
from tumble.errors import InputError


def fit(
    sources: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Tracks or videos, or folders of them.")
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write to.")] = "tumble-fit",
    experiment: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="throw, pendulum, spring, slope or collision. [default: recognise it]",
        ),
    ] = None,
    mass: Annotated[
        float | None, typer.Option(metavar="KG", help="The object's mass. [default: 1]")
    ] = None,
    radius: Annotated[
        float | None, typer.Option(metavar="M", help="Its radius, for Cd. Needs --mass.")
    ] = None,
    area: Annotated[
        float | None, typer.Option(metavar="M2", help="Its cross-section, in place of --radius.")
    ] = None,
    gravity: Annotated[
        str, typer.Option(metavar="G", help="In m/s^2, or 'fit' to fit it too.")
    ] = "9.81",
    height_only: Annotated[bool, typer.Option("--height-only", help="Ignore x.")] = False,
    roll_error_deg: Annotated[
        float, typer.Option(metavar="DEG", help="How far the camera may be rolled. 0 if levelled.")
    ] = 2.0,
    scale_error: Annotated[
        float, typer.Option(metavar="SHARE", help="How wrong lengths may be. 0 if measured.")
    ] = 0.03,
    start: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Leave out earlier samples.")
    ] = None,
    end: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Leave out later samples.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="NAMES", help="The file's columns in order, as in t,x,y.")
    ] = None,
    fps: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="Frames a second: no times, or slow motion."),
    ] = None,
    scale: Annotated[
        float | None, typer.Option(metavar="M", help="Metres to a pixel, or to a file's unit.")
    ] = None,
    y_down: Annotated[bool, typer.Option("--y-down", help="The file's y points down.")] = False,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="'.' or ',', if the file leaves it in doubt.")
    ] = None,
    at: video.At = None,
    size: video.Size = None,
    objects: video.Objects = 1,
    first: video.First = 0,
    last: video.Last = None,
    ruler: video.Ruler = None,
    stabilize: video.Stabilize = True,
    overlay: Annotated[
        Literal["mp4", "gif", "none"], typer.Option(help="How to write the fit drawn on a video.")
    ] = "mp4",
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Fit a throw, pendulum, spring, slope or collision to tracks or videos.

    Writes a figure for each track, the fit drawn on each video, and summary.csv. A window asks
    for what the options leave out of a video. Replaces only files that it wrote itself, and
    that have not changed since. A file that cannot be fitted does not stop the rest, and makes the
    exit status 1.

    \b
    Examples:
      tumble fit throw.txt --mass 0.0027 --radius 0.02
      tumble fit swing.mp4 --at 119,217 --size 23 --scale 0.0025
      tumble fit class-folder --out results --json
      tumble fit pixels.csv --columns x,y --fps 100 --scale 0.0015 --y-down
    """
    from tumble.cli.fit import summary
    from tumble.cli.fit.options import as_options, parse_gravity, reworded
    from tumble.cli.folder import output_folder, read_ledger
    from tumble.cli.terminal import progress_bar
    from tumble.lab.fitting.batch import Settings, Videos, fit_files
    from tumble.lab.overlay import overlay as draw_on_video

    try:
        settings = Settings(
            reading={
                "columns": columns,
                "fps": fps,
                "scale": scale,
                "y_down": y_down,
                "decimal": decimal,
            },
            fitting={
                "mass": mass,
                "radius": radius,
                "area": area,
                "gravity": parse_gravity(gravity),
                "height_only": height_only,
                "roll_error_deg": roll_error_deg,
                "scale_error": scale_error,
            },
            experiment=experiment,
            start=start,
            end=end,
        )
    except InputError as mistake:
        raise InputError(as_options(str(mistake))) from None
    points, marks = video.parse_points(at), video.parse_ruler(ruler)
    objects = 2 if experiment == "collision" else objects
    tracking = video.Tracking(
        points, size or (), objects, first, last, scale, marks, fps, stabilize
    )
    videos = Videos(
        video.is_video,
        lambda path: tracking.completed(path).tracks(path),
        None if overlay == "none" else overlay,
    )
    folder = as_path(out)
    read_ledger(folder)  # one that is damaged is refused before the work

    def results_in(source: Path) -> list[Path]:
        written = map(source.joinpath, read_ledger(source))
        results = [path for path in written if path.name == summary.TABLE or video.is_video(path)]
        return [folder / summary.TABLE, *results]

    with progress_bar("Fitting") as report:
        found = fit_files(sources, settings, videos, results_in, report)
    outcomes = list(map(reworded, found))
    files = [name for one in outcomes for name in (one.figure, one.overlay) if name]
    if files:
        files.append(summary.TABLE)
        with output_folder(folder, files) as staging, progress_bar("Drawing") as report:
            for done, one in enumerate(outcomes):
                report(done, len(outcomes))
                if one.fit and one.figure:
                    one.fit.save_plot(staging / one.figure)
                if one.fit and one.overlay:
                    draw_on_video(one.fit, staging / one.overlay)
            summary.write_table(outcomes, staging / summary.TABLE)
    if as_json:
        typer.echo(json.dumps(summary.summarise(outcomes, folder, files), indent=2))
    elif files:
        summary.print_summary(outcomes, folder)
    errors = [one.error for one in outcomes if one.error]
    for error in errors:
        typer.echo(f"tumble: {error}", err=True)
    if errors:
        raise typer.Exit(1)
