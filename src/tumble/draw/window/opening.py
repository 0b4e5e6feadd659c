"""`view`: check the arguments, get everything ready, and only then open the window."""

import gc
import math
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import POSITIVE, Floats
from tumble._colors import Color
from tumble._jit.jobs import run_jobs
from tumble.draw import theme
from tumble.draw.scene.framing import View, chosen_view
from tumble.draw.scene.stage import Stage
from tumble.draw.window.display import load_pygame, start_display
from tumble.draw.window.surface import warm_up_drawing
from tumble.errors import InputError
from tumble.flight.warming import warm_up_flights
from tumble.world.warming import WORLD_JOBS
from tumble.world.world import World

_LOOK_AHEAD = 3.0  # seconds
_MOST_WORK = 300_000  # steps times bodies and grains, which takes about a second
_MOST_STEPS = 3000
_SIDES = (100, 8192)  # pixels


def view(
    world: World,
    *,
    on_key: Callable[[World, str], object] | None = None,
    on_click: Callable[[World, Floats], object] | None = None,
    on_release: Callable[[World, Floats], object] | None = None,
    on_step: Callable[[World], object] | None = None,
    on_draw: Callable[[Any], object] | None = None,
    dt: float = 1 / 60,
    region: Sequence[float] | None = None,
    size: ArrayLike = (960, 600),
    title: str = "tumble",
    background: Color | None = None,
    paused: bool = False,
    duration: float | None = None,
) -> None:
    """Play `world` in a window, in steps of `dt`, until that is closed or `duration` has passed.

    `on_key(world, name)` and `on_click(world, point)` come before the window's own answer, and
    stop it by returning True. `on_release(world, point)` ends a click, `on_step(world)` follows
    each step, and `on_draw(window)` adds to each frame. Press H in the window for the keys.
    """
    if not isinstance(world, World):
        raise InputError(f"Cannot view {check.show(world)}. Give a tb.World, such as scene.world.")
    dt, paused = check.number("dt", dt, POSITIVE), check.flag("paused", paused)
    duration = math.inf if duration is None else check.number("duration", duration, POSITIVE)
    sides = check.pair("size", size)
    if not _SIDES[0] <= sides.min() <= sides.max() <= _SIDES[1]:
        raise InputError(
            f"size is {check.show(size)}. Give {_SIDES[0]} to {_SIDES[1]} pixels a side."
        )
    if background is not None:
        theme.checked_rgba("background", background)
    region = None if region is None else chosen_view(region)

    pygame = load_pygame()
    from tumble.draw.window.controls import Hooks
    from tumble.draw.window.window import Window

    hooks = Hooks(on_key, on_click, on_release, on_step, on_draw)
    start_display()
    try:
        # So that nothing compiles in mid-play, whatever a key, a click or a hook adds.
        run_jobs([*WORLD_JOBS, warm_up_flights, warm_up_drawing])
        region = region or view_ahead(world, _LOOK_AHEAD, dt)
        pygame.display.set_caption(str(title))
        surface = pygame.display.set_mode(sides.astype(int).tolist(), pygame.RESIZABLE)
        window = Window(world, surface, region, dt, hooks, background)
        window.playback.paused = paused
        gc.freeze()  # a full collection of the compiler's objects would drop several frames
        window.run(duration)
    finally:
        gc.unfreeze()
        pygame.display.quit()


def view_ahead(world: World, seconds: float, dt: float) -> View:
    """A view of where things will go, found by running a copy. A crowd is run for less long."""
    items = len(world.bodies) + sum(map(len, world.sands))
    seconds = min(seconds, dt * min(_MOST_STEPS, max(1, _MOST_WORK // max(1, items))))
    return Stage(world.copy().run(seconds, dt, max(dt, seconds / 60))).view
