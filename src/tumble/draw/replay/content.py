"""Everything that a replay page shows of a recording, as JSON."""

import numpy as np

from tumble._checks import Floats
from tumble.draw.replay import looks
from tumble.draw.replay.packing import Json, pack
from tumble.draw.replay.schedule import Schedule, graphed
from tumble.draw.scene import readings
from tumble.draw.scene.primitives import Indices
from tumble.draw.scene.sand import Grains
from tumble.draw.scene.stage import Stage
from tumble.draw.scene.timing import between_rows
from tumble.recording.recording import COLUMNS, Recording
from tumble.recording.sand import SandRecord

_EXACT, _FINE, _COARSE = 29, 20, 14  # bits of a range
_CROWD = 100  # bodies, beyond which their numbers are coarse
_STEPS_A_PIXEL, _STEPS_A_GRAIN = 32, 16  # so that zooming in shows no jitter
_ANGLE_STEP = 1e-3


def content(stage: Stage, plan: Schedule, title: str | None, speed: float) -> Json:
    run = stage.run
    return {
        "title": str(title or ""),
        "speed": speed,
        "theme": looks.theme_constants(),
        "view": list(map(float, stage.view)),
        "yDown": run.y_down,
        "inMetres": stage.is_in_metres,
        "background": None if stage.background is None else looks.css(stage.background),
        "wrap": None if run.wrap_x is None else list(map(float, run.wrap_x)),
        "start": float(run.time[0]),
        "end": float(run.time[-1]),
        "sandLegend": [
            (sand.name, looks.css(stage.legend[sand.name]))
            for sand in run.sands
            if sand.name in stage.legend
        ],
        **_cast(stage),
        **_motion(stage, plan),
        "joints": looks.joint_looks(run),
        "waters": looks.water_looks(run, plan.times),
        "loads": [_named_tracks(run, curves, plan) for curves in readings.force_curves(run)],
        "sandTimes": pack(run.time[None, plan.sand_rows], bits=_EXACT),
        "sands": [
            _sand(sand, grains, plan.sand_rows)
            for sand, grains in zip(run.sands, stage.sands, strict=True)
        ],
    }


def _cast(stage: Stage) -> Json:
    """Every subject: an actor with its `track` of the motion, and scenery with its one `pose`."""
    run = stage.run
    rows, reshaped = run._reshapes.T.tolist()
    later = [run.subjects[index].at(row) for row, index in zip(rows, reshaped, strict=True)]
    distinct, chosen = looks.body_looks(
        [*run.subjects, *later],
        np.concatenate([stage.colors, stage.colors[reshaped]]),
        stage.view.pixel,
        run.y_down,
    )
    tracks = {index: track for track, index in enumerate(stage.actors.tolist())}
    own = {index: place for place, index in enumerate(graphed(run))}
    bodies = []
    for index, subject in enumerate(run.subjects):
        body: Json = {"label": subject.label, "kind": subject.kind, "look": chosen[index]}
        if (track := tracks.get(index)) is None:
            body["pose"] = run.frames[0, index, :3].tolist()
        else:
            body |= {
                "track": track,
                "mass": float(subject.mass) if subject.kind == "dynamic" else None,
                "inertia": subject.inertia if subject.kind == "dynamic" else None,
                "own": own.get(index),
                "weight": None if index in own else _weight(run, index),
                "isNamed": subject.named,
                "isFeatured": bool(stage.is_featured[track]),
                "wraps": bool(stage.wraps[track]),
            }
        bodies.append(body)
    for row, index, look in zip(rows, reshaped, chosen[len(bodies) :], strict=True):
        bodies[index].setdefault("reshapes", []).append((float(run.time[row]), look))
    return {"looks": distinct, "bodies": bodies}


def _motion(stage: Stage, plan: Schedule) -> Json:
    """For each frame, the states that are both drawn and graphed, and what goes with them."""
    run, actors, reach = stage.run, stage.actors, stage.shapes.reach
    states, energies = readings.readings_at(run, plan.times, actors)
    attractors = between_rows(run.time, run.attractors, plan.times)
    bits = _FINE if len(actors) <= _CROWD else _COARSE
    step = stage.view.pixel / _STEPS_A_PIXEL
    steps = step, step, _ANGLE_STEP, np.inf, np.inf, np.inf
    scales = readings.state_scales(reach, run.duration).T[..., None]
    joules, tracks = readings.energy_scale(run, actors, reach), actors.argsort()
    own = [np.empty((0, len(plan.times)))]
    for index in graphed(run):
        track = tracks[actors.searchsorted(index, sorter=tracks)]
        scale = [readings.acceleration_scale(run, reach[track])] * 2 + [joules] * 3
        values = readings.own_readings(run, plan.times, index, states[:, track])
        own.append(readings.denoised(values, np.array(scale)[:, None]))
    return {
        "own": pack(np.concatenate(own), bits=_FINE),
        "states": {
            name: pack(readings.denoised(tracks, scale), bits=bits, step=step)
            for name, tracks, scale, step in zip(COLUMNS, states.T, scales, steps, strict=True)
        },
        "energies": pack(readings.denoised(energies, joules), bits=_FINE),
        "attractors": [pack(tracks, step=step) for tracks in attractors.T],
    }


def _weight(run: Recording, index: int) -> list[float] | None:
    """If that alone gives a body's potential energy, as it does for most in a crowd."""
    potential, subject = run._measures.potential, run.subjects[index]
    if potential is None or subject.kind != "dynamic":
        return None
    weight = subject.mass * run.gravity[0]
    rest = potential[:, index] + run.frames[:, index, :2] @ weight
    is_all = not (np.abs(rest) > readings.NOISE * np.abs(potential[:, index])).any()
    return weight.tolist() if is_all else None


def _named_tracks(run: Recording, curves: dict[str, Floats], plan: Schedule) -> Json:
    values = [between_rows(run.time, one, plan.times) for one in curves.values()]
    return {
        "names": list(curves),
        "tracks": pack(np.reshape(values, (-1, len(plan.times))), bits=_FINE),
    }


def _sand(sand: SandRecord, grains: Grains, rows: Indices) -> Json:
    """Each grain's positions for as long as it lives in one colour, one grain after another."""
    kept = np.concatenate([sand.rows[row] for row in rows.tolist()])
    frame = np.repeat(np.arange(len(rows)), sand.counts[rows])
    order = np.argsort(kept["serial"], kind="stable")
    kept, frame = kept[order], frame[order]
    is_birth = (np.diff(kept["serial"], prepend=-1) != 0) | (np.diff(frame, prepend=-1) != 1)
    is_birth[1:] |= kept["color"][1:] != kept["color"][:-1]
    births = np.flatnonzero(is_birth)
    radius: Floats = kept["radius"][births].astype(float)
    serial, color = (kept[name][births].astype(np.intp) for name in ("serial", "color"))
    palette, tone = grains.look.palette(serial, color)
    lives = np.array([frame[births], np.diff(births, append=len(kept)), tone], dtype=float)
    step = radius.min(initial=np.inf) / _STEPS_A_GRAIN
    return {
        "tones": [looks.css(one) for one in palette],
        "lives": pack(lives, step=1),
        "radius": pack(radius[None], bits=8),
        "position": pack(kept["position"].T.astype(float), step=step),
    }
