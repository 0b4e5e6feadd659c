"""`tumble fit`: fit drag laws to measured tracks, and write a figure each and a summary."""

from tumble.cli.fit.command import fit

__all__ = ["fit"]
