"""Finding pygame and a screen, or saying what to do without them."""

import os
from typing import Any

from tumble._extras import require
from tumble.errors import TumbleError

_UNSEEN = ("dummy", "offscreen")  # SDL falls back on these without a word


def load_pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return require("pygame", "view")


def start_display() -> None:
    pygame = load_pygame()
    try:
        pygame.display.init()
        is_found = pygame.display.get_driver() not in _UNSEEN or "SDL_VIDEODRIVER" in os.environ
    except pygame.error:
        is_found = False
    if not is_found:
        pygame.display.quit()
        raise TumbleError(
            "There is no display to open a window on. Write pictures with `tumble run SCENE`, "
            'or from Python with world.run(5).animate("run.gif").'
        )
