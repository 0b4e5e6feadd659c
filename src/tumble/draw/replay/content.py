"""Everything that a replay page shows of a recording, as JSON."""

import numpy as np

from tumble._checks import Floats
from tumble.draw.replay import looks
from tumble.draw.replay.packing import Json, pack
from tumble.draw.replay.schedule import Schedule
from tumble.draw.scene.primitives import Indices
from tumble.draw.scene.sand import Grains
from tumble.draw.scene.stage import Stage
from tumble.recording.sand import SandRecord

_EXACT, _FINE, _COARSE = 29, 20, 14  # bits of a range
_CROWD = 100  # bodies, beyond which their numbers are coarse
_STEPS_A_PIXEL, _STEPS_A_GRAIN = 32, 16  # so that zooming in shows no jitter
_ANGLE_STEP = 1e-3
_ENERGIES = ("kinetic", "potential", "spring", "total")


def content(stage: Stage, plan: Schedule, title: str | None, speed: float) -> Json:
    run = stage.run
    energies = np.array([getattr(run.energy, name)[plan.graph_rows] for name in _ENERGIES])
    return {
        "title": str(title or ""),
        "speed": speed,
        "theme": looks.theme_constants(),
        "view": list(map(float, stage.view)),
        "background": None if stage.background is None else looks.css(stage.background),
        "wrap": None if run.wrap_x is None else list(map(float, run.wrap_x)),
        "start": float(run.time[0]),
        "end": float(run.time[-1]),
        "legend": [(name, looks.css(color)) for name, color in stage.legend.items()],
        **_cast(stage),
        **_motion(stage, plan),
        "joints": looks.joint_looks(run),
        "sandTimes": pack(run.time[None, plan.sand_rows], bits=_EXACT),
        "sands": [
            _sand(sand, grains, plan.sand_rows)
            for sand, grains in zip(run.sands, stage.sands, strict=True)
        ],
        "graphTimes": pack(run.time[None, plan.graph_rows], bits=_EXACT),
        "energies": pack(energies, bits=_FINE),
    }


def _cast(stage: Stage) -> Json:
    """Every subject: an actor with its `track` of the motion, and scenery with its one `pose`."""
    run = stage.run
    distinct, chosen = looks.body_looks(run.subjects, stage.colors, stage.view.pixel)
    tracks = {index: track for track, index in enumerate(stage.actors.tolist())}
    bodies = []
    for index, subject in enumerate(run.subjects):
        body: Json = {"label": subject.label, "kind": subject.kind, "look": chosen[index]}
        if (track := tracks.get(index)) is None:
            body["pose"] = run.frames[0, index, :3].tolist()
        else:
            body |= {
                "track": track,
                "mass": float(subject.mass) if subject.kind == "dynamic" else None,
                "isFeatured": bool(stage.is_featured[track]),
                "wraps": bool(stage.wraps[track]),
            }
        bodies.append(body)
    return {"looks": distinct, "bodies": bodies}


def _motion(stage: Stage, plan: Schedule) -> Json:
    """Poses to draw, which are interpolated, and states to graph, which are as recorded."""
    x, y, angle = stage.poses_at(plan.times).T
    bits = _FINE if len(stage.actors) <= _CROWD else _COARSE
    step = stage.view.pixel / _STEPS_A_PIXEL

    def recorded(column: int) -> Json:
        return pack(stage.run.frames[plan.graph_rows[:, None], stage.actors, column].T, bits=bits)

    return {
        "poses": [pack(x, step=step), pack(y, step=step), pack(angle, step=_ANGLE_STEP)],
        "states": {"x": recorded(0), "y": recorded(1), "vx": recorded(3), "vy": recorded(4)},
    }


def _sand(sand: SandRecord, grains: Grains, rows: Indices) -> Json:
    """Each grain's positions for as long as it lives, one grain after another."""
    kept = np.concatenate([sand.rows[row] for row in rows.tolist()])
    frame = np.repeat(np.arange(len(rows)), sand.counts[rows])
    order = np.argsort(kept["serial"], kind="stable")
    kept, frame = kept[order], frame[order]
    is_birth = (np.diff(kept["serial"], prepend=-1) != 0) | (np.diff(frame, prepend=-1) != 1)
    births = np.flatnonzero(is_birth)
    radius: Floats = kept["radius"][births].astype(float)
    tone = grains.look.tone_of(kept["serial"][births].astype(np.intp))
    lives = np.array([frame[births], np.diff(births, append=len(kept)), tone], dtype=float)
    step = radius.min(initial=np.inf) / _STEPS_A_GRAIN
    return {
        "tones": [looks.css(one) for one in grains.look.tones],
        "lives": pack(lives, step=1),
        "radius": pack(radius[None], bits=8),
        "position": pack(kept["position"].T.astype(float), step=step),
    }
