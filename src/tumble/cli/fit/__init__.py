"""`tumble fit`: fit throws and experiments to tracks, and write a figure each and a summary."""

from tumble.cli.fit.command import fit

__all__ = ["fit"]
