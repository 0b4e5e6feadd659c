"""Writing a GIF a frame at a time. Pillow's own `save` keeps every frame in memory."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

Pixels = NDArray[np.uint32]
"""(height, width), each pixel's red, green, blue and alpha bytes packed into one number."""

_UNCHANGED = 255  # the transparent index, through which the frame before shows
_KEEP_PREVIOUS = 1


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[Pixels, int]], samples: Iterable[Pixels]
) -> None:
    """Write frames, each with its delay in hundredths of a second, in the colours of `samples`."""
    lookup, palette = _palette(samples)
    for number, (patch, offset, delay) in enumerate(_patches(frames, lookup)):
        if number == 0:
            screen = Image.new("P", patch.size)
            screen.putpalette(palette)
            header, _ = GifImagePlugin.getheader(screen, info={"loop": 0})
            file.writelines(header)
        chunks = GifImagePlugin.getdata(
            patch, offset, duration=10 * delay, transparency=_UNCHANGED, disposal=_KEEP_PREVIOUS
        )
        file.writelines(chunks)
    file.write(b";")


def _patches(
    frames: Iterable[tuple[Pixels, int]], lookup: Image.Image
) -> Iterator[tuple[Image.Image, tuple[int, int], int]]:
    """What changes in each frame, where, and for how long. Identical frames merge."""
    previous, pending, waited = None, None, 0
    for pixels, delay in frames:
        changed = np.ones(pixels.shape, dtype=bool) if previous is None else pixels != previous
        if (rows := np.flatnonzero(changed.any(axis=1))).size:
            if pending:
                yield *pending, waited
            columns = np.flatnonzero(changed[rows].any(axis=0))
            box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            patch = np.full(changed[box].shape, _UNCHANGED, dtype=np.uint8)
            patch[changed[box]] = _indices(pixels[box][changed[box]], lookup)
            pending = Image.fromarray(patch), (int(columns[0]), int(rows[0]))
            previous, waited = pixels, 0
        waited += delay
    if pending:
        yield *pending, waited


def _palette(samples: Iterable[Pixels]) -> tuple[Image.Image, bytes]:
    """A palette in which to look colours up, and the RGB to show for each of its entries."""
    pixels = np.concatenate([sample.ravel() for sample in samples])
    colors, counts = np.unique(pixels, return_counts=True)
    # The square root gives flat areas their own entries without letting them starve the edges.
    weighted = np.repeat(colors, np.sqrt(counts).astype(np.intp))
    # Pillow looks a colour up by its top six bits. Showing each entry as the commonest colour
    # that lands on it keeps flat areas exact all the same.
    lookup = _strip(weighted & np.uint32(0xFCFCFCFC)).quantize(_UNCHANGED)
    commonest_first = colors[np.argsort(-counts, kind="stable")]
    entries, firsts = np.unique(_indices(commonest_first, lookup), return_index=True)
    shown = np.zeros((256, 3), dtype=np.uint8)
    approximate = np.reshape(lookup.getpalette() or [], (-1, 3))
    shown[: len(approximate)] = approximate
    shown[entries] = commonest_first[firsts, None].view(np.uint8)[:, :3]
    return lookup, shown.tobytes()


def _indices(pixels: Pixels, lookup: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(_strip(pixels).quantize(palette=lookup, dither=Image.Dither.NONE))[0]


def _strip(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGB", (len(pixels), 1), pixels.tobytes(), "raw", "RGBX")
