"""Ctrl-C ends the program promptly with status 130, whatever it is doing, and leaves no litter.

Python's own answer, a KeyboardInterrupt, does not suffice. It waits for compiled code to return, a
callback of the garbage collector swallows it, and a library that it leaves half loaded or still
compiling on another thread crashes as Python shuts down.
"""

import atexit
import os
import signal
import socket
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

from tumble._files import discard_unfinished

STATUS = 130

_SIGNALS = (signal.SIGINT, signal.SIGTERM)  # so that `kill` tidies up too
_GRACE_SECONDS = 1.0  # for a KeyboardInterrupt to end the command
_FRAGILE = {"importlib", "jax", "jaxlib", "llvmlite", "numba"}  # never raised into
_CLEAR_PROGRESS_BAR = b"\r\x1b[2K\x1b[?25h"

_pressed, _patient = threading.Event(), threading.Event()
_may_quit = threading.RLock()


def run_program(command: Callable[[], int]) -> int:
    """Take over Ctrl-C for the rest of the process, and return the command's status."""
    threading.Thread(target=_watch, args=_signal_channel(), daemon=True).start()
    atexit.register(_skip_shutdown)  # the first to register runs last
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as Ctrl-C is in a background job
            signal.signal(number, _on_signal)
    status = None
    try:
        return (status := command())
    finally:
        if _pressed.is_set() and status != STATUS:  # swallowed, or turned into another error
            _quit()


def allow_slow_exit() -> None:
    """For a command with something long to save as it stops. A second Ctrl-C still ends it."""
    _patient.set()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect before the block or after it."""
    if _pressed.is_set():
        raise KeyboardInterrupt
    held: list[int] = []
    reached = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    handlers = {one: signal.signal(one, lambda number, _: held.append(number)) for one in reached}
    try:
        with _may_quit:
            yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def _on_signal(number: int, frame: FrameType | None) -> None:
    modules = (one.f_globals.get("__name__") or "" for one, _ in traceback.walk_stack(frame))
    if _pressed.is_set() or any(name.partition(".")[0] in _FRAGILE for name in modules):
        _quit()
    _pressed.set()
    raise KeyboardInterrupt


def _signal_channel() -> tuple[socket.socket, socket.socket]:
    """It hears of a signal at once, even while the main thread is in compiled code."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    return reader, writer


def _watch(reader: socket.socket, _kept_open: socket.socket) -> None:
    while reader.recv(1)[0] not in _SIGNALS:
        pass
    time.sleep(_GRACE_SECONDS)
    if not _patient.is_set():
        _quit()


def _skip_shutdown() -> None:
    """Unloading the libraries can take a second, and the watchdog has stopped by then."""
    if _pressed.is_set():
        os._exit(STATUS)


def _quit() -> NoReturn:
    """Without unwinding or shutting Python down, and without a lock that the command may hold."""
    with _may_quit:
        try:
            discard_unfinished()
            os.write(2, _CLEAR_PROGRESS_BAR * os.isatty(2) + b"tumble: interrupted.\n")
        finally:
            os._exit(STATUS)
