"""Time in the window: fixed steps against the wall clock, and the way back."""

from collections import deque
from collections.abc import Callable
from time import perf_counter

from tumble.draw.scene.live import Moment, moment_of
from tumble.world.appearance import Appearance
from tumble.world.world import World

_STEPPING_TIME = 1 / 30  # of a frame; what is still due after it is dropped, never owed
_LONGEST_FRAME = 0.1
_SNAPSHOT_EVERY = 0.05  # seconds of play
_MOST_SNAPSHOTS = 1200
_MOST_BYTES = 250e6
_BYTES_A_STRIDE = 1e6  # larger worlds are copied less often


class Playback:
    """Every step is `dt` long, so the motion does not depend on the frame rate."""

    def __init__(self, world: World, dt: float, take_step: Callable[[], object]) -> None:
        self.world, self.dt, self._take_step = world, dt, take_step
        self.paused, self.speed = False, 1.0
        self.pace = 1.0
        """The share of the wanted speed that the machine has lately kept up."""
        self._start = world.copy()
        self._history: deque[tuple[World, int]] = deque()
        self._bytes = self._steps_to_snapshot = 0
        self._due = 0.0
        self._before: Moment | None = None

    def advance(self, elapsed: float, until: float = float("inf")) -> None:
        """Take the steps that `elapsed` seconds of the wall clock call for."""
        if self.paused or not elapsed:
            self.pace = 1.0
            return
        wanted = elapsed * self.speed
        granted = min(elapsed, _LONGEST_FRAME) * self.speed
        self._due += granted
        deadline = perf_counter() + _STEPPING_TIME
        while self._due >= self.dt and self.world.time < until and not self.paused:
            self._due -= self.dt
            self.step()
            if perf_counter() > deadline:
                granted -= self._due - self._due % self.dt
                self._due %= self.dt
        self.pace += 0.1 * (granted / wanted - self.pace)

    def step(self) -> None:
        if self._steps_to_snapshot <= 0:
            self._remember()
        self._steps_to_snapshot -= 1
        self._before = moment_of(self.world)
        self._take_step()

    def rewind(self) -> None:
        """Go back to the latest snapshot, and forget it."""
        if self._history:
            snapshot, size = self._history.pop()
            self._bytes -= size
            self._restore(snapshot)

    def reset(self) -> None:
        self._history.clear()
        self._bytes = 0
        self._restore(self._start)

    def moment(self) -> Moment:
        """What to show: between the last two steps, so that motion is even at any frame rate."""
        now = moment_of(self.world)
        if self.paused or self._before is None:
            return now
        return now.blended(self._before, min(1, self._due / self.dt), self.world.wrap_x)

    def _restore(self, snapshot: World) -> None:
        self.world.restore(snapshot)
        self._before, self._due, self._steps_to_snapshot = None, 0.0, 0

    def _remember(self) -> None:
        size = Appearance(self.world).snapshot_bytes()
        self._history.append((self.world.copy(), size))
        self._bytes += size
        while len(self._history) > 1 and (
            self._bytes > _MOST_BYTES or len(self._history) > _MOST_SNAPSHOTS
        ):
            self._bytes -= self._history.popleft()[1]
        stride = _SNAPSHOT_EVERY * max(1, size / _BYTES_A_STRIDE)
        self._steps_to_snapshot = round(stride / self.dt)
