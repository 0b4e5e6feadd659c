"""Compile everything ahead of time."""

from importlib.util import find_spec

from tumble.flight.warming import warm_up_flights
from tumble.world.warming import warm_up_worlds


def warm_up() -> None:
    """Compile, or load from the cache, all that any world, throw or `draw_world` can need.

    Otherwise each part is compiled when it is first used, which in a game would be in mid-play.
    """
    warm_up_worlds()
    warm_up_flights()
    if find_spec("pygame"):
        from tumble.draw.window.surface import warm_up_drawing

        warm_up_drawing()
