"""`tumble view`: play a scene in a window."""

from typing import Annotated

import typer

from tumble.cli.interrupts import allow_slow_exit
from tumble.cli.scene_options import SceneSettings, SceneSource


def view(
    source: SceneSource,
    settings: SceneSettings = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait for Space to start.")] = False,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Close after this much simulated time.")
    ] = None,
) -> None:
    """Play with a scene in a live window.

    Drag bodies, kick and pour sand, pause and rewind. Press H in the window for the keys.

    \b
    Examples:
      tumble view sand
      tumble view pyramid --set world.gravity=1.62 --paused
    """
    from tumble.draw.window import display, opening
    from tumble.scenes.overrides import parse_settings
    from tumble.scenes.scene import load_scene

    display.start_display()  # before a scene that may take a minute to compile
    scene = load_scene(source, parse_settings(settings or []))
    run, picture = scene.settings, scene.picture
    allow_slow_exit()  # a clip that is being filmed is saved on the way out
    opening.view(
        scene.world,
        dt=run.dt,
        region=picture.region or opening.view_ahead(scene.world, run.duration, run.dt),
        title=scene.title,
        background=picture.background,
        paused=paused,
        duration=duration,
    )
