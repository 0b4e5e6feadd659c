"""What `tumble run` reports: one set of facts, for JSON and for people."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Column, Table

from tumble.cli.terminal import show
from tumble.draw.scene.units import labelled
from tumble.recording.recording import Recording
from tumble.recording.sand import SandRecord
from tumble.scenes.scene import Scene

_MOST_ROWS = 6
_UNITS = {"x": "m", "y": "m", "vx": "m/s", "vy": "m/s"}


def summarise(scene: Scene, run: Recording, folder: Path, files: Sequence[str]) -> dict[str, Any]:
    movable = [subject for subject in run.subjects if subject.kind != "static"]
    named_first = sorted(movable, key=lambda subject: not subject.named)
    return {
        "scene": scene.name,
        "title": scene.title,
        "duration": run.duration,
        "records": len(run.time),
        "energy": {"start": float(run.energy.total[0]), "end": float(run.energy.total[-1])},
        "bodies": {subject.label: _final_state(run, subject.label) for subject in named_first},
        "sands": [_final_sand(sand) for sand in run.sands],
        "folder": str(folder),
        "files": list(files),
    }


def print_summary(summary: dict[str, Any], is_in_metres: bool) -> None:
    bodies = summary["bodies"]
    start, end = (f"{joules:.5g}" + " J" * is_in_metres for joules in summary["energy"].values())
    headings = [labelled(name, unit * is_in_metres) for name, unit in _UNITS.items()]
    table = Table(
        Column(f"at {summary['duration']:g} s", overflow="fold"),
        *(
            Column(heading, justify="right", no_wrap=True)
            for heading in (*headings, "spin (rad/s)")
        ),
        box=None,
        pad_edge=False,
    )
    for label, state in list(bodies.items())[:_MOST_ROWS]:
        numbers = (*state["position"], *state["velocity"], state["angular_velocity"])
        noise = 1e-12 * max(map(abs, numbers))
        table.add_row(label, *(f"{one:.5g}" if abs(one) > noise else "0" for one in numbers))
    if len(bodies) > _MOST_ROWS:
        table.add_row(f"and {len(bodies) - _MOST_ROWS:,} more")
    sands = [_sand_line(sand, is_in_metres) for sand in summary["sands"]]
    movers: list[Table | str] = [*([table] if bodies else []), *sands]
    show(
        summary["title"],
        *(movers or ["Nothing in this scene can move."]),
        f"Energy: {start} at the start, {end} at the end.",
        f"Wrote {', '.join(summary['files'])} in {summary['folder']}",
    )


def _final_sand(sand: SandRecord) -> dict[str, Any]:
    position, velocity = sand.position(-1), sand.velocity(-1)
    count = len(position)
    return {
        "name": sand.name,
        "grains": {"start": len(sand.position(0)), "end": count},
        "centre": position.mean(axis=0, dtype=float).tolist() if count else None,
        "rms_speed": float(np.sqrt(np.sum(velocity**2) / count)) if count else None,
    }


def _sand_line(sand: dict[str, Any], is_in_metres: bool) -> str:
    name = "Sand" if sand["name"] is None else f"Sand {sand['name']!r}"
    start, end = sand["grains"]["start"], sand["grains"]["end"]
    change = "" if start == end else f" ({start:,} at the start)"
    motion = f", at {sand['rms_speed']:.2g}{' m/s' * is_in_metres} RMS" if end else ""
    return f"{name}: ends with {end:,} grain{'s' * (end != 1)}{change}{motion}."


def _final_state(run: Recording, label: str) -> dict[str, Any]:
    motion = run[label]
    fields = ("position", "velocity", "angle", "angular_velocity")
    return {field: getattr(motion, field)[-1].tolist() for field in fields}
