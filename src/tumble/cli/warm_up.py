"""`tumble warm-up`: fill the compile cache ahead of time."""

import typer


def warm_up() -> None:
    """Compile the engine now, so that no program has to wait for it.

    For a Docker image, or for the day before a class. The code is kept in your cache folder, or in
    TUMBLE_CACHE_DIR if that is set.

    \b
    Example:
      tumble warm-up
    """
    from tumble import warming
    from tumble._jit.cache import cache_folder, unsaved
    from tumble.cli.terminal import show
    from tumble.lab.fitting.experiments.oscillation import warm_up_oscillations

    warming.warm_up()
    warm_up_oscillations()  # a game that calls `warm_up` should not have to import the fits
    if unsaved:  # the cache has said why
        raise typer.Exit(1)
    show(f"The compiled engine is in {cache_folder()}")
