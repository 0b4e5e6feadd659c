"""Flights by SciPy, with each law written out afresh."""

import numpy as np
from scipy.integrate import solve_ivp

import tumble as tb

SPEEDS, CDS = [5, 15, 25, 40], [0.5, 0.48, 0.3, 0.22]


def morrison(re):
    crisis = re / 263000
    return (
        24 / re
        + 2.6 * (re / 5) / (1 + (re / 5) ** 1.52)
        + 0.411 * crisis**-7.94 / (1 + crisis**-8)
        + re**0.8 / 461000
    )


def laws(mass, radius):
    """name: (our law, its force over the airspeed, the share of weight left by buoyancy)."""
    area, volume = np.pi * radius**2, 4 / 3 * np.pi * radius**3
    return {
        "linear": (tb.LinearDrag(0.03), lambda u: 0.03, 1),
        "quadratic": (tb.QuadraticDrag(0.004), lambda u: 0.004 * u, 1),
        "sphere": (
            tb.SphereDrag(),
            lambda u: 0.602 * area * morrison(1.204 * u * 2 * radius / 1.81e-5) * u,
            1 - 1.204 * volume / mass,
        ),
        "table": (
            tb.TableDrag(SPEEDS, CDS),
            lambda u: 0.602 * area * np.interp(u, SPEEDS, CDS) * u,
            1,
        ),
    }


def solve(drag, weight, mass, speed, angle_deg, drop, wind):
    """The flight until it has come down by `drop`, with dense output."""

    def slope(_, y):
        airspeed = y[2:] - wind
        return [*y[2:], *((0, -9.81 * weight) - drag(np.hypot(*airspeed)) / mass * airspeed)]

    def lands(_, y):
        return y[1] + drop

    def turns(_, y):
        return y[3]

    lands.terminal, lands.direction = True, -1
    angle = np.radians(angle_deg)
    start = [0, 0, speed * np.cos(angle), speed * np.sin(angle)]
    return solve_ivp(
        slope,
        (0, 1e3),
        start,
        "DOP853",
        rtol=1e-12,
        atol=1e-13,
        events=[lands, turns],
        dense_output=True,
    )
