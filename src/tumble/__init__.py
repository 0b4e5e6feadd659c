"""tumble: a 2D physics engine and laboratory that is right by default."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tumble.errors import InputError, NotFoundError, RemovedError, SimulationError, TumbleError

if TYPE_CHECKING:
    from tumble.air.drag import LinearDrag
    from tumble.scenes.scene import Scene, load_scene
    from tumble.world.bodies import Bodies
    from tumble.world.body import Body
    from tumble.world.energy import Energy
    from tumble.world.outline import Outline
    from tumble.world.recording import Recording
    from tumble.world.world import World

__all__ = [
    "Bodies",
    "Body",
    "Energy",
    "InputError",
    "LinearDrag",
    "NotFoundError",
    "Outline",
    "Recording",
    "RemovedError",
    "Scene",
    "SimulationError",
    "TumbleError",
    "World",
    "load_scene",
]

# Names load on first use, so that `tumble --help` does not wait for Numba.
_HOMES = {
    "Bodies": "world.bodies",
    "Body": "world.body",
    "Energy": "world.energy",
    "LinearDrag": "air.drag",
    "Outline": "world.outline",
    "Recording": "world.recording",
    "Scene": "scenes.scene",
    "World": "world.world",
    "load_scene": "scenes.scene",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'tumble' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"tumble.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return __all__
