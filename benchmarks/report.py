"""Markdown tables, and the machine that the figures come from."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import distributions

import psutil
from llvmlite import binding

_PACKAGES = ("tumble", "numba", "numpy", "pyb2d3", "pymunk")


def print_table(title: str, note: str, header: Sequence[str], rows: Iterable[list[str]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n## {title}\n\n{note}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def figure(value: float) -> str:
    """Three significant digits, with no exponent on large numbers."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def machine() -> str:
    installed = {package.name: package.version for package in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    return (
        f"{platform.system()} on {platform.machine()} ({binding.get_host_cpu_name()}), "
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB. "
        f"Python {platform.python_version()}, {versions}."
    )
