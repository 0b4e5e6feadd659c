"""A handle on one part of a compound."""

from typing import TYPE_CHECKING

from tumble._checks import Floats
from tumble.errors import RemovedError
from tumble.recording.subjects import Outline
from tumble.world.bodies.shape_settings import ShapeSettings

if TYPE_CHECKING:
    from tumble.world.bodies.body import Body


class Part(ShapeSettings):
    """What one body became in a compound. It has materials and filters of its own."""

    __slots__ = ("_among", "_body", "_index", "_name", "_number", "_own_shapes", "_registry")
    _count = None

    def __init__(self, body: "Body", number: int, name: str | None) -> None:
        self._body, self._number, self._name, self._registry = body, number, name, body._registry
        self._among: object = None
        """The body's parts as they were when its own index and shapes were found."""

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
        return self._body.to_world(self._body._entry.parts[self.index].mass_data.centre)

    @property
    def outlines(self) -> tuple[Outline, ...]:
        """Its share of `body.outlines`."""
        *before, own = self._body._entry.parts[: self.index + 1]
        return self._body.outlines[sum(part.outlines for part in before) :][: own.outlines]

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
            self._own_shapes = [x for x in self._body._shapes(slot) if numbers[x] == self._number]
            self._index = [part.number for part in entry.parts].index(self._number)
            self._among = entry.parts
        return slot

    def _shapes(self, slot: int) -> list[int]:
        return self._own_shapes

    def _first_shape(self, slot: int) -> int:
        return self._own_shapes[0]
