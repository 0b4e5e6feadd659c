"""Drive the compiled step: give it room when it asks, and explain when it cannot go on."""

from collections.abc import Callable

from tumble._engine.state import DONE, NOT_FINITE, STEP_TOO_LONG
from tumble._engine.step import MOST_TICKS, advance
from tumble.errors import InputError, SimulationError
from tumble.world.roster import Roster


def take_steps(
    roster: Roster, length: float, count: int, on_pause: Callable[[], object] | None = None
) -> None:
    storage = roster.storage
    try:
        status = advance(storage.address, length, count)
        while status != DONE:
            _raise_if_stuck(roster, status, length)
            storage.make_room(status)
            if on_pause:
                on_pause()
            status = advance(storage.address, length, 0)
    except (KeyboardInterrupt, SimulationError):
        # The step is over, and so are the forces that were meant for it.
        storage.columns["step_force"][:] = storage.columns["step_torque"][:] = 0
        raise


def _raise_if_stuck(roster: Roster, status: int, length: float) -> None:
    state = roster.storage.state
    if status == NOT_FINITE:
        slot = int(state["culprit"])
        velocity = tuple(roster.storage.columns["velocity"][slot].tolist())
        raise SimulationError(
            f"The motion of {roster.entries[slot].label!r} overflows at t = {state['time']:g} s, "
            f"with velocity {velocity}. Reduce its speed or the forces on it, or remove it."
        )
    if status == STEP_TOO_LONG:
        raise InputError(
            f"A step of {length:g} s needs over {MOST_TICKS:g} rounds of collision for bodies this "
            "small under this gravity. Take a shorter step."
        )
