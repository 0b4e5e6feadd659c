"""The functions of a user's that the window calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tumble._checks import Floats, show
from tumble.errors import InputError
from tumble.world.world import World


@dataclass(frozen=True)
class Hooks:
    on_key: Callable[[World, str], object] | None = None
    on_click: Callable[[World, Floats], object] | None = None
    on_release: Callable[[World, Floats], object] | None = None
    on_step: Callable[[World], object] | None = None
    on_draw: Callable[[Any], object] | None = None

    def __post_init__(self) -> None:
        for name, hook in vars(self).items():
            if hook is not None and not callable(hook):
                raise InputError(f"{name} is {show(hook)}. Give a function, or None.")
