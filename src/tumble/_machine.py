"""The cores and the memory that this process may use, which in a container are not the host's."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_OWN_GROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_MEMORY_FILES = {  # by controller, which is empty in cgroup 2: limit, use, and reclaimable cache
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def usable_cores() -> int:
    return _count_cores(int(time.monotonic()))


@lru_cache(1)
def _count_cores(second: int) -> int:
    """Once a second at most, since it reads files and every step of a large world asks."""
    import loky

    return loky.cpu_count()


def spare_memory(wanted: float) -> float:
    """Half of the free bytes, since tables and pictures of a result need room too."""
    if wanted < 1e7:
        return wanted  # not worth asking
    import psutil

    return min([psutil.virtual_memory().available, *_room_in_cgroups()]) / 2


def _room_in_cgroups() -> Iterator[int]:
    """The bytes left under the limit of this process's group, and of each group above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _MEMORY_FILES:
            continue
        limit, use, cache = _MEMORY_FILES[controller]
        own = Path(path.lstrip("/"))
        for group in own, *own.parents:
            folder = _CGROUPS / controller / group
            with suppress(OSError, ValueError):  # it is hidden from us, or its limit is "max"
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield max(0, room + int(stats.get(cache, 0)))
