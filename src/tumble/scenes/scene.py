"""Loading a scene: from a name or a file to a world that is ready to run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tumble._files import FilePath
from tumble.errors import InputError
from tumble.scenes.building import build_world, checked_arguments
from tumble.scenes.description import describe
from tumble.scenes.keywords import blame
from tumble.scenes.overrides import overridden
from tumble.scenes.source import locate, read_toml
from tumble.scenes.tables import PictureSettings, RunSettings
from tumble.world.world import World

if TYPE_CHECKING:
    from tumble.recording.recording import Recording


@dataclass(frozen=True)
class Scene:
    """A world, and how its file says to run it."""

    name: str
    """The built-in name, or the file's name without its suffix."""
    title: str
    source: str
    """What `load_scene` was given."""
    world: World
    settings: RunSettings
    picture: PictureSettings

    def run(self, progress: Callable[[float, float], object] | None = None) -> Recording:
        """Run the world on from where it is, as the `[run]` table says."""
        with blame(f"{self.source}: [run]"):
            return self.world.run(**vars(self.settings), progress=progress)


def load_scene(source: FilePath, overrides: Mapping[str, object] | None = None) -> Scene:
    """Build a built-in scene, or the one in a TOML file.

    `overrides` changes values first, in order: `{"ball.heading_deg": 60, "run.duration": 5}`.
    """
    path = locate(source)
    if not isinstance(overrides, Mapping | None):
        raise InputError(f'overrides is {overrides!r}. Give a dict, such as {{"ball.mass": 2}}.')
    with blame(str(source)):
        description = overridden(describe(read_toml(path)), overrides or {})
        stem = path.stem.encode(errors="replace").decode()  # a file's name need not be text
        title = stem if description.title is None else description.title
        if not isinstance(title, str):
            raise InputError(f'title is {title!r}. Give text, as in title = "A thrown ball".')
        with blame("[run]"):
            settings = RunSettings(**checked_arguments(description.settings("run")))
        with blame("[picture]"):
            picture = PictureSettings(**checked_arguments(description.settings("picture")))
        return Scene(path.stem, title, str(source), build_world(description), settings, picture)
