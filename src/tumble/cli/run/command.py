"""The options of `tumble run`, and its outline."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tumble._files import as_path
from tumble.cli.folder import output_folder
from tumble.cli.scene_options import SceneSettings, SceneSource

FILES = ("trajectory.png", "strobe.png", "animation.gif", "replay.html", "recording.csv")
GRAPHS = "graphs.png"
FORCE_FILES = ("forces.png", "forces.csv")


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
    forces: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Record the forces in a joint, or on a body. Repeat it."),
    ] = None,
    graphs: Annotated[
        bool, typer.Option("--graphs", help="Also graph the motion and the energy against time.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Simulate a scene and draw it.

    Writes trajectory.png, strobe.png, animation.gif, replay.html and recording.csv, and with chosen
    forces, forces.png and forces.csv. Replaces only files that it wrote itself, and that have not
    changed since.

    \b
    Examples:
      tumble run ball
      tumble run ball --set ball.heading_deg=60 --set world.gravity=1.62 --out moon
      tumble run scene.toml --duration 3 --forces rope --json
    """
    from tumble import draw
    from tumble.cli.run.summary import print_summary, summarise
    from tumble.cli.terminal import progress_bar
    from tumble.draw.scene.readings import force_curves
    from tumble.draw.scene.units import is_in_metres
    from tumble.recording.table import write_forces_csv
    from tumble.scenes.overrides import parse_settings
    from tumble.scenes.scene import load_scene

    shorthands = [] if duration is None else [f"run.duration={duration}"]
    overrides = parse_settings([*(settings or []), *shorthands])
    scene = load_scene(source, overrides | ({"run.forces": forces} if forces else {}))
    files = FILES + (GRAPHS,) * graphs + FORCE_FILES * bool(scene.settings.forces)
    folder = Path(f"tumble-{scene.name}") if out is None else as_path(out)
    with output_folder(folder, files, outdated=(GRAPHS, *FORCE_FILES)) as staging:
        trajectory, strobe, animation, replay, table = (staging / name for name in FILES)
        with progress_bar("Simulating") as report:
            recording = scene.run(progress=report)
        with progress_bar("Drawing") as report:
            look = {"title": scene.title, **vars(scene.picture)}
            draw.save_plot(recording, trajectory, **look)
            draw.save_strobe(recording, strobe, **look)
            if graphs:
                draw.save_graphs(recording, staging / GRAPHS, title=scene.title)
            recording.animate(
                animation, speed=draw.fitting_speed(recording), progress=report, **look
            )
        with progress_bar("Writing the replay"):
            recording.animate(replay, speed=draw.replay_speed(recording), **look)
        with progress_bar("Writing the table"):
            recording.to_csv(table)
            if scene.settings.forces:
                loads = ["force", "torque"][: 1 + bool(force_curves(recording)[1])]
                draw.save_graphs(recording, staging / FORCE_FILES[0], title=scene.title, show=loads)
                write_forces_csv(recording, staging / FORCE_FILES[1])
    summary = summarise(scene, recording, folder, files)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        print_summary(summary, is_in_metres(recording.gravity, recording.y_down))
