"""`tumble paper`: reproduce a paper that learns the range of a throw, and check it."""

import json
from typing import Annotated

import typer

from tumble._extras import require
from tumble._files import as_path
from tumble.cli.folder import output_folder
from tumble.lab.paper import published

REPORT, GRID = "report.html", "grid.xlsx"


def paper(
    epochs: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most that any model trains for.")
    ] = published.EPOCHS,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Draws the test rows and the first weights.")
    ] = 0,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder.")] = "tumble-paper",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Reproduce a paper that learns the range of a throw.

    Builds its 140,800 throws as grid.xlsx and trains its network. Then report.html sets its tables
    beside ours, its labels beside the true ranges, and its network beside `tumble learn`. In full
    this takes a minute or two.

    \b
    Examples:
      tumble paper
      tumble paper --epochs 20 --out class
    """
    require("jax", "learn")
    require("optax", "learn")
    from tumble.cli.terminal import progress_bar, show
    from tumble.lab.export import write_table
    from tumble.lab.paper import figures, report
    from tumble.lab.paper.grid import build_grid
    from tumble.lab.paper.study import run_study

    folder, files = as_path(out), [REPORT, GRID, *figures.FILES]
    with output_folder(folder, files) as staging:
        with progress_bar("Writing the grid"):
            grid = build_grid()
            write_table(grid, staging / GRID)
        study = run_study(grid, epochs, seed, progress_bar)
        with progress_bar("Drawing"):
            figures.save_figures(study, staging)
            report.write_report(study, staging / REPORT)
    if as_json:
        typer.echo(json.dumps(study.facts() | {"folder": str(folder), "files": files}, indent=2))
    else:
        show(*report.findings(study), f"Wrote {folder / REPORT}, its figures and {GRID}.")
