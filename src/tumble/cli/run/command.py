"""The options of `tumble run`, and its outline."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tumble._files import as_path
from tumble.cli.folder import output_folder
from tumble.cli.scene_options import SceneSettings, SceneSource

FILES = ("trajectory.png", "strobe.png", "animation.gif", "replay.html", "recording.csv")


def run(
    source: SceneSource,
    out: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="The folder to write to. [default: tumble-SCENE]"),
    ] = None,
    settings: SceneSettings = None,
    duration: Annotated[
        str | None, typer.Option(metavar="SECONDS", help="Short for --set run.duration=SECONDS.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Simulate a scene and draw it.

    Writes trajectory.png, strobe.png, animation.gif, replay.html and recording.csv. Replaces only
    files that it wrote itself, and that have not changed since.

    \b
    Examples:
      tumble run ball
      tumble run ball --set ball.heading_deg=60 --set world.gravity=1.62 --out moon
      tumble run scene.toml --duration 3 --json
    """
    from tumble import draw
    from tumble.cli.run.summary import print_summary, summarise
    from tumble.cli.terminal import progress_bar
    from tumble.scenes.overrides import parse_settings
    from tumble.scenes.scene import load_scene

    shorthands = [] if duration is None else [f"run.duration={duration}"]
    scene = load_scene(source, parse_settings([*(settings or []), *shorthands]))
    folder = Path(f"tumble-{scene.name}") if out is None else as_path(out)
    with output_folder(folder, FILES) as staging:
        trajectory, strobe, animation, replay, table = (staging / name for name in FILES)
        with progress_bar("Simulating") as report:
            recording = scene.run(progress=report)
        with progress_bar("Drawing") as report:
            look = {"title": scene.title, **vars(scene.picture)}
            draw.save_plot(recording, trajectory, **look)
            draw.save_strobe(recording, strobe, **look)
            recording.animate(
                animation, speed=draw.fitting_speed(recording), progress=report, **look
            )
        with progress_bar("Writing the replay"):
            recording.animate(replay, speed=draw.replay_speed(recording), **look)
        with progress_bar("Writing the table"):
            recording.to_csv(table)
    summary = summarise(scene, recording, folder, FILES)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        print_summary(summary)
