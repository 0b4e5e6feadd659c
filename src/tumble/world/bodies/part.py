"""A handle on one part of a compound."""

from typing import TYPE_CHECKING, Any

from tumble._checks import Floats
from tumble._engine.handles.bodies import point_on
from tumble.errors import RemovedError
from tumble.recording.subjects import Outline
from tumble.world.bodies.shape_settings import ShapeSettings

if TYPE_CHECKING:
    from tumble.world.bodies.body import Body


class Part(ShapeSettings):
    """What one body became in a compound. It has materials and filters of its own."""

    __slots__ = ("_among", "_body", "_index", "_name", "_number", "_outlines", "_own", "_registry")
    _count = None

    def __init__(self, body: "Body", number: int, name: str | None) -> None:
        self._body, self._number, self._name, self._registry = body, number, name, body._registry
        self._among: Any = None
        """The body's parts as they were when its own index, shapes and outlines were found."""

    @property
    def body(self) -> "Body":
        """The compound."""
        return self._body

    @property
    def name(self) -> str | None:
        """That of the body that it was."""
        return self._name

    @property
    def removed(self) -> bool:
        parts = self._body._entry.parts
        return self._body.removed or all(part.number != self._number for part in parts)

    @property
    def index(self) -> int:
        """Its place in `body.parts`."""
        self._live_slot()
        return self._index

    @property
    def position(self) -> Floats:
        """Of its own centre of mass, as a world point."""
        slot, (x, y) = self._live_slot(), self._among[self._index].mass_data.centre
        return point_on.call(self._registry.storage.address, slot, x, y)

    @property
    def outlines(self) -> tuple[Outline, ...]:
        """Its share of `body.outlines`."""
        self._live_slot()
        return self._outlines

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and (self._body, self._number) == (
            other._body,
            other._number,
        )

    def __hash__(self) -> int:
        return hash((self._body, self._number))

    def __repr__(self) -> str:
        state = ", removed" if self.removed else ""
        return f"<Part {self._name or self._number - 1!r} of {self._body.label!r}{state}>"

    def _live_slot(self) -> int:
        slot, entry = self._body._slot, self._body._entry
        if entry.parts is not self._among or self._registry.entries.get(slot) is not entry:
            if self.removed:
                raise RemovedError(f"{self!r} is no longer there. Check part.removed first.")
            numbers = self._registry.storage.shape_cells.part
            self._own = [x for x in self._body._shapes(slot) if numbers[x] == self._number]
            self._index = [part.number for part in entry.parts].index(self._number)
            *before, own = entry.parts[: self._index + 1]
            first = sum(part.outlines for part in before)
            self._outlines = self._body.outlines[first : first + own.outlines]
            self._among = entry.parts
        return slot

    def _shapes(self, slot: int) -> list[int]:
        return self._own

    def _first_shape(self, slot: int) -> int:
        return self._own[0]
