"""The file of a recording."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from tumble._checks import pair
from tumble._files import FilePath
from tumble.world.energy import Energy
from tumble.world.options import KINDS
from tumble.world.recording import Recording
from tumble.world.saving.archive import Result, read_archive, require, write_archive
from tumble.world.saving.migrations import DEFAULTS, Document
from tumble.world.saving.sand_file import add_sand_records, read_sand_records
from tumble.world.saving.values import decode, encode


def write_recording(path: FilePath, run: Recording) -> None:
    ledger = {f"energy/{name}": part for name, part in vars(run.energy).items()}
    content = {name: encode(getattr(run, name)) for name in ("subjects", "ties", "wrap_x")}
    document = Document(content, {"time": run.time, "frames": run.frames} | ledger)
    add_sand_records(document, run.sands)
    write_archive(path, "recording", document)


def read_recording(path: FilePath, make: Callable[..., Result]) -> Result:
    def build(document: Document) -> Result:
        time, ledger = document.arrays["time"], {}
        for field in fields(Energy):
            key = f"energy/{field.name}"
            part = document.arrays.get(key, np.full(time.shape, DEFAULTS.get(key, 0.0)))
            require(part.shape[:1] == time.shape, f"{key} has shape {part.shape}")
            ledger[field.name] = part
        subjects, ties = decode(document.content["subjects"]), decode(document.content["ties"])
        for subject in subjects:
            require(isinstance(subject.label, str) and subject.kind in KINDS, "a body is garbled")
            flat = all(outline.points.shape[1:] == (2,) for outline in subject.outlines)
            require(flat, f"the outline of {subject.label!r} is garbled")
        known = range(len(subjects))
        for tie in ties:
            joined = tie.b in known and (tie.a is None or tie.a in known)
            require(joined and tie.anchors.shape == (2, 2), "a joint is garbled")
        wrap_x = document.content.get("wrap_x")
        wrap_x = None if wrap_x is None else tuple(pair("wrap_x", wrap_x).tolist())
        frames, sands = document.arrays["frames"], read_sand_records(document)
        return make(time, subjects, frames, Energy(**ledger), ties, sands, wrap_x)

    return read_archive(path, "recording", build)
