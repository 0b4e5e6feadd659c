"""Every error that tumble raises."""


class TumbleError(Exception):
    """The base of all of tumble's errors."""


class InputError(TumbleError, ValueError):
    """An argument or a file cannot be used. Nothing was changed."""


class NotFoundError(InputError, KeyError):
    """Nothing goes by the name that was asked for."""

    __str__ = InputError.__str__  # KeyError would put the message in quotes


class RemovedError(InputError):
    """A body was used after it left its world."""


class SimulationError(TumbleError):
    """A step could not be completed."""


class NeverLands(InputError):
    """A throw stays in the air for ever."""


class OutOfReach(InputError):
    """No angle hits the target.

    `farthest` is the x nearest to it that can be reached at its height, and `speed_needed` the
    least speed that hits. Each is None if there is none.
    """

    def __init__(
        self, message: str, farthest: float | None = None, speed_needed: float | None = None
    ) -> None:
        super().__init__(message)
        self.farthest, self.speed_needed = farthest, speed_needed
