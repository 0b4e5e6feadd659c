"""The list of commands, and how their failures reach the user."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from tumble.cli import (
    fit,
    interrupts,
    learn,
    paper,
    predict,
    run,
    sweep,
    throw,
    track,
    view,
    warm_up,
)
from tumble.errors import TumbleError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.run)
app.command("view")(view.view)
app.command("track")(track.track)
app.command("fit")(fit.fit)
app.command("throw")(throw.throw)
app.command("sweep")(sweep.sweep)
app.command("learn")(learn.learn)
app.command("predict")(predict.predict)
app.command("paper")(paper.paper)
app.command("warm-up")(warm_up.warm_up)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"tumble {version('tumble')}")
        raise typer.Exit


@app.callback()
def _tumble(
    show_version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A 2D physics engine and laboratory.

    \b
    Example:
      tumble run ball
    """


def run_command(arguments: Sequence[str]) -> int:
    """Return the exit status. A failure is one line on standard error."""
    try:
        status = app(list(arguments) or ["--help"], prog_name="tumble", standalone_mode=False)
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "tumble")
        message = error.format_message()
        for fault in getattr(error.__cause__, "errors", list)():  # Typer leaves the value out
            message = f"{message.rstrip('.')}. It was given {fault['input']!r}."
        return _fail(f"{message} (See '{command} --help'.)", error.exit_code)
    except TumbleError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("out of memory. Try a shorter run, fewer records or fewer bodies.", 1)
    if status == interrupts.STATUS:  # Typer's answer to Ctrl-C
        return _fail("interrupted.", status)
    return status or 0


def _fail(message: str, status: int) -> int:
    typer.echo(f"tumble: {' '.join(line.strip() for line in message.splitlines())}", err=True)
    return status
