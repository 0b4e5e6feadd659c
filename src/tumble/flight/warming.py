"""Compile all that a throw can need."""

from tumble.air.drag import QuadraticDrag
from tumble.flight.aim import aim
from tumble.flight.throw import throw


def warm_up_flights() -> None:
    flight = throw(speed=1, angle_deg=45)
    flight.at(flight.air_time)
    aim(target=(1, 0), speed=10, drag=QuadraticDrag(0.01))
