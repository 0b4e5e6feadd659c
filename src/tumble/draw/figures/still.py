"""The picture of a world as it stands."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes

from tumble._checks import show
from tumble._colors import Color
from tumble.draw import theme
from tumble.draw.figures import figure
from tumble.draw.figures.diagram import Diagram
from tumble.draw.figures.figure import Png, as_png
from tumble.draw.figures.paint import paint
from tumble.draw.scene.live import overlays_of
from tumble.draw.scene.primitives import Primitive
from tumble.draw.scene.stage import Stage
from tumble.draw.scene.units import times_in_words
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.free_body import free_bodies
from tumble.world.world import World


def plot_world(
    world: World,
    ax: Axes | None,
    forces: Any,
    title: str | None,
    region: Sequence[float] | None,
    background: Color | None,
) -> Axes:
    bodies = _chosen_bodies(world, forces)
    stage = Stage(world.copy().run(0), region, background, overlays_of(world))
    diagram = Diagram(free_bodies(world, bodies), stage.view)
    if region is None:
        stage.view = diagram.widened_view()
    else:
        diagram.fit_in_view()
    ax = figure.axes_for(stage.view, ax)
    _draw(stage, ax, title, diagram)
    return ax


def world_png(world: World) -> Png:
    stage = Stage(world.copy().run(0), overlays=overlays_of(world))
    ax = figure.offscreen_axes(stage.view)
    _draw(stage, ax, None, Diagram([], stage.view))
    return as_png(ax.figure.figure)


def _draw(stage: Stage, ax: Axes, title: str | None, diagram: Diagram) -> None:
    pixel, time = figure.set_scene(ax, stage, title), stage.run.time[0]
    paint(ax, [*stage.sand(time, pixel), *stage.last_cast(pixel)])
    if diagram.bodies:
        paint(ax, map(_veil, stage.shapes.primitives(stage.last_poses, pixel)))
    figure.add_caption(ax, f"t = {times_in_words(time)}")
    diagram.draw(ax, pixel, stage.is_in_metres)


def _veil(shape: Primitive) -> Primitive:
    """Makes a body pale, so that arrows show against it."""
    fill = theme.fade(theme.mix(shape.style.fill, theme.PAPER, 1), 0.7)
    return replace(shape, style=replace(shape.style, fill=fill))


def _chosen_bodies(world: World, forces: Any) -> list[Body]:
    if forces is False or forces is None:
        return []
    if forces is True:
        bodies = [body for body in world.bodies if body.kind == "dynamic"]
    else:
        is_many = isinstance(forces, Iterable) and not isinstance(forces, str)
        given = forces if is_many else [forces]
        bodies = [world[one] if isinstance(one, str) else one for one in given]
    if not all(isinstance(one, Body) and one in world and one.kind == "dynamic" for one in bodies):
        raise InputError(
            f"forces is {show(forces)}. Give True, or dynamic bodies of this world or their names."
        )
    if len(bodies) > theme.FEW:
        raise InputError(
            f"The forces on {len(bodies):,} bodies would be unreadable. "
            f"Choose up to {theme.FEW}, as in forces=[ball, crate]."
        )
    return bodies
