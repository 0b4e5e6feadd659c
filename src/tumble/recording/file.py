"""The file of a recording."""

from collections.abc import Callable
from dataclasses import fields
from typing import get_args

import numpy as np

from tumble._archive.container import Document, Result, read_archive, require, write_archive
from tumble._archive.values import Codec, columns, fill_columns
from tumble._checks import pair
from tumble._files import FilePath
from tumble.recording.energy import Energy
from tumble.recording.recording import Recording
from tumble.recording.sand import GRAIN, SandRecord
from tumble.recording.subjects import Kind, Outline, Subject, Tie

_CODEC = Codec(Outline, Subject, Tie)
_SINCE_2 = ("gravity", "attractors")


def write_recording(path: FilePath, run: Recording) -> None:
    content = {name: _CODEC.encode(getattr(run, name)) for name in ("subjects", "ties", "wrap_x")}
    content["sands"] = [_CODEC.encode_fields(one, leave_out=["rows"]) for one in run.sands]
    arrays = {name: getattr(run, name) for name in ("time", "frames", *_SINCE_2)}
    arrays |= {f"energy/{name}": part for name, part in vars(run.energy).items()}
    for index, record in enumerate(run.sands):
        arrays[f"sands/{index}/counts"] = np.asarray(record.counts)
        arrays.update(columns(f"sands/{index}", np.concatenate(record.rows)))
    write_archive(path, "recording", Document(2, content, arrays))


def read_recording(path: FilePath, make: Callable[..., Result]) -> Result:
    def build(document: Document) -> Result:
        content, arrays, time = document.content, document.arrays, document.arrays["time"]
        ledger = {field.name: arrays[f"energy/{field.name}"] for field in fields(Energy)}
        for name, part in ledger.items():
            require(part.shape[:1] == time.shape, f"energy/{name} has shape {part.shape}")
        subjects, ties = _CODEC.decode([content["subjects"], content["ties"]])
        for subject in subjects:
            sound = isinstance(subject.label, str) and subject.kind in get_args(Kind)
            sound &= all(outline.points.shape[1:] == (2,) for outline in subject.outlines)
            require(sound, f"the body {subject.label!r} is garbled")
        known = range(len(subjects))
        for tie in ties:
            joined = tie.b in known and (tie.a is None or tie.a in known)
            require(joined and tie.anchors.shape == (2, 2), "a joint is garbled")
        wrap_x = content["wrap_x"] and tuple(pair("wrap_x", content["wrap_x"]).tolist())
        sands = [_read_sand(document, index) for index in range(len(content["sands"]))]
        pulls = [arrays[name] for name in _SINCE_2 if document.version >= 2]
        return make(time, subjects, arrays["frames"], Energy(**ledger), ties, sands, wrap_x, *pulls)

    return read_archive(path, "recording", build)


def _read_sand(document: Document, index: int) -> SandRecord:
    saved, counts = document.content["sands"][index], document.arrays[f"sands/{index}/counts"]
    sound = counts.shape == document.arrays["time"].shape and (counts >= 0).all()
    sound &= counts.sum() == len(document.arrays[f"sands/{index}/serial"])
    require(sound and isinstance(saved["label"], str), "a sand is garbled")
    grains = np.empty(counts.sum(), GRAIN)
    fill_columns(f"sands/{index}", grains, document.arrays)
    rows = tuple(np.split(grains, counts.cumsum()[:-1]))
    return _CODEC.decode_fields(SandRecord, saved, rows=rows)
