"""PyAV and OpenCV, or the command that installs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tumble._extras import require

av: Any = require("av", "video")
cv2: Any = require("cv2", "video")


@contextmanager
def one_thread() -> Iterator[None]:
    """For OpenCV, which on small patches spends longer sharing out the work than doing it."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
