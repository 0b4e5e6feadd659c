"""`tumble predict`: ask a saved model about one point, or about each row of a table."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tumble._files import as_path
from tumble.cli.learn import MODEL, Decimal, Sheet
from tumble.errors import InputError

_PRINTED_ROWS = 60


def predict(
    model_path: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model's file, or the folder that holds it.")
    ],
    given: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TABLE] [NAME=VALUE]...", help="The inputs."),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write .csv, .parquet or .xlsx.")
    ] = None,
    extrapolate: Annotated[
        bool, typer.Option("--extrapolate", help="Allow inputs outside the ranges learned.")
    ] = False,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the rows as JSON.")] = False,
) -> None:
    """Predict with a model that `tumble learn` saved.

    With no inputs, shows what the model takes and how good it is. Beside a table, NAME=VALUE
    serves every row.

    \b
    Examples:
      tumble predict tumble-learn speed=20 angle_deg=35
      tumble predict model.safetensors new.csv --out predicted.xlsx
    """
    from tumble.cli.terminal import show
    from tumble.lab.learning.surrogate import Surrogate

    source = as_path(model_path)
    model = Surrogate.load(source / MODEL if source.is_dir() else source)
    if not given:
        if out:
            raise InputError(f"Give a table or values of {', '.join(model.inputs)} to predict.")
        facts = {"inputs": model.ranges, "score": model.score.to_dict()}
        show(json.dumps(facts, indent=2) if as_json else str(model))
        return

    from tumble.lab.export import write_table
    from tumble.lab.learning.prediction import predicted_table, read_inputs

    if out and any(_is_same_file(out, word) for word in given):
        raise InputError(f"--out would replace {out}, which holds the inputs. Name another file.")
    table = predicted_table(model, read_inputs(model, given, decimal, sheet), extrapolate)
    for name in model.outputs:
        if not model.score[name].learned:
            typer.echo(f"tumble: {model.score.warning(name)}", err=True)
    if out:
        write_table(table, out)
    if as_json:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        typer.echo(json.dumps(rows, indent=2, default=str))
    elif out:
        show(f"Wrote {len(table):,} row{'s' * (len(table) != 1)} to {out}")
    else:
        style = "{:.6g}".format
        table = table.astype(object).where(table.notna(), "")
        show(table.to_string(index=False, max_rows=_PRINTED_ROWS, float_format=style))
        if len(table) > _PRINTED_ROWS:
            show(f"Write all {len(table):,} rows with --out FILE.")


def _is_same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return False
