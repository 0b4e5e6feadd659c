"""`tumble throw`: one throw, with and without drag."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from tumble._files import as_path
from tumble.cli.folder import output_folder

FILE = "throw.png"


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def throw(
    speed: Annotated[float, _option("M/S", "The launch speed.")],
    angle_deg: Annotated[
        float | None, _option("DEG", "Above +x. [default: 45]", "--angle-deg", "--angle")
    ] = None,
    target: Annotated[str | None, _option("X[,Y]", "Find the two angles that hit this.")] = None,
    best_angle: Annotated[
        bool, typer.Option("--best-angle", help="Find the angle that goes farthest.")
    ] = False,
    height: Annotated[float | None, _option("M", "Of the centre. [default: the radius]")] = None,
    mass: Annotated[float, _option("KG", "The object's mass.")] = 1.0,
    radius: Annotated[float, _option("M", "The object's radius.")] = 0.0,
    linear: Annotated[float | None, _option("KG/S", "Drag of b·u.", "--linear", "--b")] = None,
    quadratic: Annotated[
        float | None, _option("KG/M", "Drag of c·u².", "--quadratic", "--c")
    ] = None,
    cd: Annotated[float | None, _option("CD", "A drag coefficient in air.", "--cd")] = None,
    sphere: Annotated[str | None, _option("air|water", "A smooth sphere in this.")] = None,
    wind: Annotated[str, _option("X[,Y]", "In m/s. A headwind is negative.")] = "0",
    gravity: Annotated[float, _option("M/S2", "Downwards.")] = 9.81,
    out: Annotated[str, _option("DIR", f"The folder for {FILE}.")] = "tumble-throw",
    as_json: Annotated[bool, typer.Option("--json", help="Print the table as JSON.")] = False,
) -> None:
    """Throw an object over flat ground, and draw its path with and without drag.

    \b
    Examples:
      tumble throw --speed 20 --angle 45 --linear 0.2
      tumble throw --speed 30 --mass 0.145 --radius 0.0367 --cd 0.46 --best-angle
      tumble throw --speed 30 --quadratic 0.008 --wind -4 --target 40,3
    """
    from tumble.cli import throw_table
    from tumble.draw.figures.comparison import save_paths

    point = None if target is None else throw_table.read_pair("--target", target)
    options: Any = {"height": height, "mass": mass, "radius": radius, "gravity": gravity}
    options["wind"] = throw_table.read_pair("--wind", wind)
    options["drag"] = throw_table.choose_drag(linear, quadratic, cd, sphere, radius)
    rows = throw_table.solve(speed, angle_deg, point, best_angle, options)

    folder = as_path(out)
    with output_folder(folder, [FILE]) as staging:
        paths = [row.path() for row in rows]
        save_paths(staging / FILE, paths, f"A throw at {speed:g} m/s", point)
    if as_json:
        summary = {"throws": [row.facts() for row in rows], "figure": str(Path(folder, FILE))}
        typer.echo(json.dumps(summary, indent=2))
    else:
        throw_table.print_rows(rows, f"Wrote {FILE} in {folder}")
