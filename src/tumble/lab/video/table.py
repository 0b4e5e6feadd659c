"""Tracks from a video, as a table that `read_tracks` reads."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tumble.lab.export import write_table
from tumble.lab.track import Track, filmed


def write_tracks(tracks: Sequence[Track], path: Path) -> Path:
    """One row for each sample, and one object below another."""
    table = pd.concat([_rows(track) for track in tracks])
    return write_table(table if len(tracks) > 1 else table.drop(columns="object"), path)


def _rows(track: Track) -> pd.DataFrame:
    _, frames, pixels = filmed(track)
    (x, y), (column, row) = track.position.T, pixels.round(3).T
    sample = {"frame": frames, "time (s)": track.time, "x (m)": x, "y (m)": y}
    return pd.DataFrame({"object": track.name, **sample, "pixel column": column, "pixel row": row})
