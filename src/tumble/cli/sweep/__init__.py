"""`tumble sweep`: run `throw` or a scene over many values, and write a table."""

from tumble.cli.sweep.command import sweep

__all__ = ["sweep"]
