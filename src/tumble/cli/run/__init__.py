"""`tumble run`: simulate a scene, and write its pictures and its table."""

from tumble.cli.run.command import run

__all__ = ["run"]
