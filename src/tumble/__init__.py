"""tumble: a 2D physics engine and laboratory that is right by default."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tumble.errors import (
    InputError,
    NeverLands,
    NotFoundError,
    OutOfReach,
    RemovedError,
    SimulationError,
    TumbleError,
)

if TYPE_CHECKING:
    from tumble.air.drag import Drag, LinearDrag, QuadraticDrag, SphereDrag, TableDrag
    from tumble.air.fluid import AIR, WATER, Fluid
    from tumble.draw.window.camera import Camera
    from tumble.draw.window.opening import view
    from tumble.draw.window.surface import draw_world
    from tumble.flight.aim import aim, best_angle
    from tumble.flight.throw import Flight, throw
    from tumble.lab.fitting.analysis import fit
    from tumble.lab.fitting.model import ModelFit
    from tumble.lab.fitting.result import Fit
    from tumble.lab.learning.learn import learn
    from tumble.lab.learning.surrogate import Surrogate
    from tumble.lab.reading.tracks import read_track, read_tracks
    from tumble.lab.sweeping.sweep import sweep
    from tumble.lab.track import Track
    from tumble.scenes.scene import Scene, load_scene
    from tumble.warming import warm_up
    from tumble.world.bodies import Bodies
    from tumble.world.body import Body
    from tumble.world.energy import Energy
    from tumble.world.happenings import Contact, Event
    from tumble.world.hits import Hit, Hits
    from tumble.world.joint import Joint
    from tumble.world.outline import Outline
    from tumble.world.prefab import Prefab
    from tumble.world.recording import Recording
    from tumble.world.sand.devices import Drain, Emitter, Repeller
    from tumble.world.sand.handle import Sand
    from tumble.world.sand.record import SandRecord
    from tumble.world.world import World

__all__ = [
    "AIR",
    "WATER",
    "Bodies",
    "Body",
    "Camera",
    "Contact",
    "Drag",
    "Drain",
    "Emitter",
    "Energy",
    "Event",
    "Fit",
    "Flight",
    "Fluid",
    "Hit",
    "Hits",
    "InputError",
    "Joint",
    "LinearDrag",
    "ModelFit",
    "NeverLands",
    "NotFoundError",
    "OutOfReach",
    "Outline",
    "Prefab",
    "QuadraticDrag",
    "Recording",
    "RemovedError",
    "Repeller",
    "Sand",
    "SandRecord",
    "Scene",
    "SimulationError",
    "SphereDrag",
    "Surrogate",
    "TableDrag",
    "Track",
    "TumbleError",
    "World",
    "aim",
    "best_angle",
    "draw_world",
    "fit",
    "learn",
    "load_scene",
    "read_track",
    "read_tracks",
    "sweep",
    "throw",
    "view",
    "warm_up",
]

# Names load on first use, so that `tumble --help` does not wait for Numba.
_HOMES = {
    "AIR": "air.fluid",
    "Bodies": "world.bodies",
    "Body": "world.body",
    "Camera": "draw.window.camera",
    "Contact": "world.happenings",
    "Drag": "air.drag",
    "Drain": "world.sand.devices",
    "Emitter": "world.sand.devices",
    "Energy": "world.energy",
    "Event": "world.happenings",
    "Fit": "lab.fitting.result",
    "Flight": "flight.throw",
    "Fluid": "air.fluid",
    "Hit": "world.hits",
    "Hits": "world.hits",
    "Joint": "world.joint",
    "LinearDrag": "air.drag",
    "ModelFit": "lab.fitting.model",
    "Outline": "world.outline",
    "Prefab": "world.prefab",
    "QuadraticDrag": "air.drag",
    "Recording": "world.recording",
    "Repeller": "world.sand.devices",
    "Sand": "world.sand.handle",
    "SandRecord": "world.sand.record",
    "Scene": "scenes.scene",
    "SphereDrag": "air.drag",
    "Surrogate": "lab.learning.surrogate",
    "TableDrag": "air.drag",
    "Track": "lab.track",
    "WATER": "air.fluid",
    "World": "world.world",
    "aim": "flight.aim",
    "best_angle": "flight.aim",
    "draw_world": "draw.window.surface",
    "fit": "lab.fitting.analysis",
    "learn": "lab.learning.learn",
    "load_scene": "scenes.scene",
    "read_track": "lab.reading.tracks",
    "read_tracks": "lab.reading.tracks",
    "sweep": "lab.sweeping.sweep",
    "throw": "flight.throw",
    "view": "draw.window.opening",
    "warm_up": "warming",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'tumble' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"tumble.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return __all__
