"""A model as a safetensors file: arrays, and one JSON text with a version and a checksum."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialize

from tumble._files import FilePath, as_path, atomic_write
from tumble.errors import InputError
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.score import Score
from tumble.lab.learning.surrogate import Learned, Surrogate

VERSION = 1

_KEY = "tumble.model"
Arrays = Mapping[str, NDArray[Any]]


def save(model: Surrogate, path: FilePath) -> Path:
    arrays: dict[str, NDArray[Any]] = {"held_out": np.packbits(model.held_out)}
    for index, (network, history, samples) in enumerate(model.learned.values()):
        own = {
            "weights": network.weights,
            "input_scaling": np.array(network.inputs),
            "output_scaling": np.array(network.output),
            "history": history,
            "samples": samples,
        }
        arrays |= {f"{index}.{name}": np.ascontiguousarray(array) for name, array in own.items()}
    content = {
        "ranges": model.ranges,
        "medians": model.medians,
        "hidden": {name: one.network.layout.hidden for name, one in model.learned.items()},
        "score": model.score.to_dict(),
        "table_rows": len(model.held_out),
    }
    header = {"version": VERSION, "checksum": _checksum(content, arrays), "content": content}
    with atomic_write(path) as temporary:
        temporary.write_bytes(serialize(arrays, {_KEY: json.dumps(header)}))
    return as_path(path)


def load(path: FilePath) -> Surrogate:
    source = as_path(path)
    text, arrays = _read(source)
    try:
        header = json.loads(text)
        version = header["version"]
        if version <= VERSION:
            if header["checksum"] != _checksum(header["content"], arrays):
                raise ValueError("its checksum is wrong")
            return _build(header["content"], arrays)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{source} is damaged ({fault}). Use another copy, or learn it again."
        ) from error
    raise InputError(
        f"{source} is from a newer tumble: its format is version {version}, and this release "
        f"reads up to {VERSION}. Upgrade tumble."
    )


def _read(source: Path) -> tuple[str, Arrays]:
    if not source.is_file():
        raise InputError(f"There is no file {source}. Name a model that `learn` saved.")
    try:
        with safe_open(source, "np") as file:
            if text := (file.metadata() or {}).get(_KEY):
                return text, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError) as error:
        raise InputError(
            f"{source} is cut short, damaged or not a model ({error}). Name a model that `learn` "
            "saved."
        ) from None
    raise InputError(f"{source} is not a tumble model. Name one that `learn` saved.")


def _checksum(content: object, arrays: Arrays) -> int:
    """safetensors has none, and a changed weight would still give plausible numbers."""
    total = zlib.crc32(json.dumps(content).encode())
    for name in sorted(arrays):
        array = arrays[name]
        total = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes(), total)
    return total


def _build(content: dict[str, Any], arrays: Arrays) -> Surrogate:
    ranges = {name: (low, high) for name, (low, high) in content["ranges"].items()}
    learned = {}
    for index, (name, hidden) in enumerate(content["hidden"].items()):
        network = Network(
            Layout(len(ranges), tuple(hidden)),
            arrays[f"{index}.weights"],
            Scaling(*arrays[f"{index}.input_scaling"]),
            Scaling(*arrays[f"{index}.output_scaling"]),
        )
        learned[name] = Learned(network, arrays[f"{index}.history"], arrays[f"{index}.samples"])
    held_out = np.unpackbits(arrays["held_out"], count=content["table_rows"]).astype(bool)
    score = Score.from_dict(content["score"])
    return Surrogate(ranges, content["medians"], learned, score, held_out)
