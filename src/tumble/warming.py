"""Compile everything ahead of time."""

from importlib.util import find_spec

from tumble.air.drag import QuadraticDrag
from tumble.flight.aim import aim
from tumble.flight.throw import throw
from tumble.world.warming import warm_up_worlds


def warm_up() -> None:
    """Compile, or load from the cache, all that any world, throw or `draw_world` can need.

    Otherwise each part is compiled when it is first used, which in a game would be in mid-play.
    """
    warm_up_worlds()
    flight = throw(speed=1, angle_deg=45)
    flight.at(flight.air_time)
    aim(target=(1, 0), speed=10, drag=QuadraticDrag(0.01))
    if find_spec("pygame"):
        from tumble.draw.window.warming import warm_up_drawing

        warm_up_drawing()
