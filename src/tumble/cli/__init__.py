"""The `tumble` command. Each subcommand imports heavy code only once it runs."""

import sys
from collections.abc import Sequence

from tumble.cli.interrupts import run_program


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `arguments`, it is the whole program."""
    if arguments is None:
        return run_program(lambda: main(sys.argv[1:]))
    from tumble.cli.app import run_command  # only now, since Ctrl-C may come while it loads

    return run_command(arguments)
