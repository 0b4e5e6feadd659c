"""The one record that every kernel starts from."""

from tumble._engine.types.data import Data
from tumble._engine.types.model import Model
from tumble._engine.types.scratch import Scratch
from tumble._jit.rows import opener

# What a kernel tells Python.
DONE, PAUSED, WANTS_HELP, NEEDS_PART, NEEDS_ROOM = range(5)
NOT_FINITE, STEP_TOO_LONG, TOO_MANY_PAIRS = range(5, 8)


class Sim(Model, Data, Scratch):
    """It has no field of its own, so the group of each says what becomes of it.

    A copy, a restore and a checkpoint take the Model and the Data, and start with empty Scratch.
    """


open_sim = opener(Sim)
