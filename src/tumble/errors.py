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
