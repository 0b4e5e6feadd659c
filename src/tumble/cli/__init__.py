"""The `tumble` command. Each subcommand is a module, which imports heavy code only once it runs."""

from tumble.cli.app import main

__all__ = ["main"]
