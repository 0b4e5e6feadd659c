"""`tumble learn`: train a model on a table, and write it with its figures."""

import json
from typing import Annotated

import typer

from tumble._files import as_path, atomic_write

MODEL, FIGURE = "model.safetensors", "model.png"

Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="'.' or ',', if the file leaves it in doubt.")
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="A workbook's sheet, if several have tables.")
]


def learn(
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="CSV, .xlsx, Parquet, or a sweep's folder.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--inputs", "--input", metavar="NAMES", help="As in a,b. [default: the rest]"),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--outputs",
            "--output",
            metavar="NAMES",
            help="The columns to learn. [default: the rest, or else the last]",
        ),
    ] = None,
    out: Annotated[
        str, typer.Option(metavar="PATH", help="A folder to write to, or a .safetensors file.")
    ] = "tumble-learn",
    skip_incomplete: Annotated[
        bool, typer.Option("--skip-incomplete", help="Leave out rows that failed or lack a value.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Draws the held-out rows.")] = 0,
    epochs: Annotated[int, typer.Option(metavar="N", help="The most for one output.")] = 300,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the score as JSON.")] = False,
) -> None:
    """Train a small network on a table of numbers.

    Prints its score on rows that it never saw. The folder gets model.safetensors and model.png; a
    file gets the model alone.

    \b
    Examples:
      tumble learn throws.csv --inputs speed,angle_deg --outputs range
      tumble learn sweep-folder --out craters.safetensors --json
    """
    from tumble.cli.folder import output_folder
    from tumble.cli.terminal import progress_bar, show
    from tumble.lab.learning.learn import learn
    from tumble.lab.learning.surrogate import Surrogate
    from tumble.lab.tables import read_table

    frame = read_table(table, decimal=decimal, sheet=sheet)

    def names(given: list[str] | None) -> list[str] | None:
        lists = ([one] if one in frame else one.split(",") for one in given or ())
        return [name.strip() for listed in lists for name in listed] or None

    def train() -> Surrogate:
        with progress_bar("Learning") as report:
            return learn(
                frame,
                names(inputs),
                names(outputs),
                seed=seed,
                epochs=epochs,
                skip_incomplete=skip_incomplete,
                progress=report,
            )

    # The place is claimed first, so that a fault in it costs no training.
    target = as_path(out)
    if target.suffix.lower() == ".safetensors":
        with atomic_write(target) as temporary:
            (model := train()).save(temporary)
        files = {"model": str(target)}
    else:
        with output_folder(target, [MODEL, FIGURE]) as staging:
            (model := train()).save(staging / MODEL)
            model.save_plot(staging / FIGURE)
        files = {"model": str(target / MODEL), "figure": str(target / FIGURE)}
    if as_json:
        typer.echo(
            json.dumps({"inputs": model.ranges, "score": model.score.to_dict(), **files}, indent=2)
        )
    else:
        show(str(model), f"Wrote {' and '.join(files.values())}")
