"""The record of where energy has gone."""

from tumble._jit.compile import inline
from tumble._jit.rows import Row


class Ledger(Row):
    """Joules since the world began, or in one share of a tick's work."""

    added: float
    work: float
    drag: float
    friction: float
    impacts: float
    damping: float
    booked_springs: float


@inline
def post(share: Ledger, ledger: Ledger) -> None:
    ledger.work += share.work
    ledger.drag += share.drag
    ledger.friction += share.friction
    ledger.impacts += share.impacts
    ledger.damping += share.damping
