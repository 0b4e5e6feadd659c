"""The throws that `tumble throw` compares."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.table import Column, Table

from tumble._checks import POSITIVE, number, suggest
from tumble.air.drag import Drag, LinearDrag, QuadraticDrag, SphereDrag
from tumble.air.fluid import FLUIDS
from tumble.cli.terminal import show
from tumble.draw.figures.comparison import Curve
from tumble.errors import InputError
from tumble.flight.aim import aim, best_angle
from tumble.flight.throw import Flight, throw

Point = tuple[float, float]
_HEADINGS = {
    "angle_deg": "angle (°)",
    "range": "range (m)",
    "air_time": "time (s)",
    "apex": "apex (m)",
    "landing_speed": "lands at (m/s)",
}


@dataclass(frozen=True)
class Row:
    name: str
    series: int
    without_drag: bool
    angle_deg: float
    flight: Flight
    floor: float = 0.0
    """The level of the ground, which is lower than 0 for a target that is."""

    def facts(self) -> dict[str, Any]:
        flight = self.flight
        values = flight.range, flight.air_time, flight.apex + self.floor
        landing_speed = flight.at(flight.air_time).speed
        numbers = zip(_HEADINGS, (self.angle_deg, *values, landing_speed), strict=True)
        return {"name": self.name, **dict(numbers)}

    def path(self) -> Curve:
        points = self.flight.at(np.linspace(0, 1, 600) ** 2 * self.flight.air_time).position
        return Curve(
            f"{self.name}, {self.angle_deg:.4g}°",
            points + (0, self.floor),
            self.series,
            self.without_drag,
        )


def read_pair(option: str, text: str) -> Point:
    try:
        x, y = map(float, text.strip("()[] ").split(",") if "," in text else [text, "0"])
    except ValueError:
        raise InputError(f"{option} is {text!r}. Give X or X,Y, as in {option} 40,3.") from None
    return x, y


def choose_drag(
    linear: float | None,
    quadratic: float | None,
    cd: float | None,
    sphere: str | None,
    radius: float,
) -> Drag | None:
    laws = {"--linear": linear, "--quadratic": quadratic, "--cd": cd, "--sphere": sphere}
    _only_one([name for name, value in laws.items() if value is not None])
    if cd is not None:
        return QuadraticDrag.of(cd, math.pi * number("With --cd, --radius", radius, POSITIVE) ** 2)
    if sphere is not None:
        if sphere.lower() not in FLUIDS:
            raise InputError(f"--sphere is {sphere!r}. {suggest(sphere, FLUIDS)}")
        return SphereDrag(FLUIDS[sphere.lower()])
    if quadratic is not None:
        return QuadraticDrag(quadratic)
    return None if linear is None else LinearDrag(linear)


def solve(
    speed: float, angle_deg: float | None, target: Point | None, best: bool, options: dict[str, Any]
) -> list[Row]:
    """Each angle with the drag asked for, and then without any."""
    asked = {"--angle-deg": angle_deg is not None, "--target": target, "--best-angle": best}
    _only_one([name for name, given in asked.items() if given])
    floor = 0.0
    if target:
        found = aim(target, speed, **options)
        angles = {"low": found.low_deg, "high": found.high_deg}
        if target[1] < 0:
            floor = target[1] - options["radius"]
            start = options["radius"] if options["height"] is None else options["height"]
            options = options | {"height": start - floor}
    elif best:
        angles = {"best": best_angle(speed, **options).angle_deg}
    else:
        angles = {"throw": 45.0 if angle_deg is None else angle_deg}

    rows = []
    for series, (name, angle) in enumerate(angles.items()):
        rows.append(Row(name, series, False, angle, throw(speed, angle, **options), floor))
        if options["drag"] is not None:
            vacuum: dict[str, Any] = options | {"drag": None}
            angle = best_angle(speed, **vacuum).angle_deg if best else angle
            if (flight := throw(speed, angle, **vacuum)).lands:
                rows.append(Row(f"{name} without drag", series, True, angle, flight, floor))
    return rows


def print_rows(rows: list[Row], last_line: str) -> None:
    columns = (Column(heading, justify="right") for heading in _HEADINGS.values())
    table = Table("", *columns, box=None, pad_edge=False)
    for row in rows:
        name, *numbers = row.facts().values()
        table.add_row(name, *(f"{value:.6g}" for value in numbers))
    show(table, last_line)


def _only_one(given: list[str]) -> None:
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} were both given. Choose one.")
