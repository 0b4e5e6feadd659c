"""The argument and the option by which commands choose a scene and change it."""

from typing import Annotated

import typer

from tumble.scenes.source import built_in_names

SceneSource = Annotated[
    str,
    typer.Argument(
        metavar="SCENE", help=f"A .toml file, or one of: {', '.join(built_in_names())}."
    ),
]
SceneSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a value of a body, a joint, world or run."
    ),
]
