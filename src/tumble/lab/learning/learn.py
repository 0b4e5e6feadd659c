"""`learn`: train small networks on a table, and score them on rows that they never saw."""

from collections.abc import Callable, Sequence

import numpy as np

from tumble._checks import Floats, flag, show, suggest, whole_number
from tumble._extras import require
from tumble.errors import InputError
from tumble.lab.learning.columns import TableLike, as_frame
from tumble.lab.learning.examples import Examples, Names, gather
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.score import Score, score_output
from tumble.lab.learning.split import Rows, Split, split
from tumble.lab.learning.surrogate import Learned, Surrogate

_SCALINGS = {
    "auto": (Scaling.linear, Scaling.logarithmic),
    "linear": (Scaling.linear,),
    "log": (Scaling.logarithmic,),
}
_HIDDEN = ((2000, (11, 11, 11, 11)), (50, (12, 12, 12)), (0, (12,)))  # by training rows
_MOST_WEIGHTS = 2500  # an epoch costs their square
_PLOTTED_ROWS = 1000


def learn(
    table: TableLike,
    inputs: Names = None,
    outputs: Names = None,
    *,
    seed: int = 0,
    skip_incomplete: bool = False,
    hidden: Sequence[int] | None = None,
    scaling: str = "auto",
    epochs: int = 300,
    progress: Callable[[float, float], None] | None = None,
) -> Surrogate:
    """Learn the `outputs` of a DataFrame, a dict of columns or a file from its `inputs`.

    Either list defaults to the other columns. With neither, the last column is the output.

    Args:
        seed: Draws the held-out rows and the first weights. The same seed gives the same model.
        skip_incomplete: Leave out rows that failed or lack a value, which are otherwise refused.
        hidden: The number of tanh units in each layer. By default, more rows get more layers.
        scaling: "linear" or "log". "auto" tries both, for the inputs and for each output.
        epochs: The most for one output. Training stops sooner if it makes no progress.
        progress: Called with the outputs done, as a fraction, and their number.
    """
    seed, epochs = whole_number("seed", seed, 0), whole_number("epochs", epochs, 1)
    if not isinstance(scaling, str) or scaling not in _SCALINGS:
        raise InputError(f"scaling is {show(scaling)}. {suggest(scaling, _SCALINGS)}")
    examples = gather(as_frame(table), inputs, outputs, flag("skip_incomplete", skip_incomplete))
    parts = split(examples.rows, seed)
    if hidden is None:
        hidden = next(widths for rows, widths in _HIDDEN if len(parts.training.x) >= rows)
    layout = _layout(len(examples.inputs), hidden)
    require("jax", "learn")
    from tumble.lab.learning.training import Plan, train

    plan = Plan(layout, _SCALINGS[scaling], epochs, seed)
    trained = {}
    for index, name in enumerate(examples.outputs):

        def report(share: float, done: int = index) -> None:
            if progress:
                progress(done + share, len(examples.outputs))

        trained[name] = train(*parts.of_output(index), plan, report)
        report(1)
    return _scored(examples, parts, trained)


def _layout(inputs: int, hidden: Sequence[int]) -> Layout:
    if not isinstance(hidden, list | tuple) or not hidden:
        raise InputError(f"hidden is {show(hidden)}. Give each layer's width, as in (16, 16).")
    layout = Layout(inputs, tuple(whole_number("A width in hidden", n, 1) for n in hidden))
    if layout.size > _MOST_WEIGHTS:
        raise InputError(
            f"{inputs} inputs and hidden={layout.hidden} make {layout.size:,} weights, and the "
            f"limit is {_MOST_WEIGHTS:,}. Use fewer inputs, or narrower layers."
        )
    return layout


def _scored(
    examples: Examples, parts: Split, trained: dict[str, tuple[Network, Floats]]
) -> Surrogate:
    x, y = examples.rows
    seen, unseen = (Rows(x[rows], y[rows]) for rows in (~parts.held_out, parts.held_out))
    # The table's own order may have a period, which even steps would pick out.
    plotted = np.random.default_rng(0).permutation(len(unseen.x))[:_PLOTTED_ROWS]
    learned, scores = {}, {}
    for index, (name, (network, history)) in enumerate(trained.items()):
        predicted, true = network(unseen.x), unseen.y[:, index]
        learned[name] = Learned(network, history, np.column_stack([true, predicted])[plotted])
        scores[name] = score_output(
            predicted, seen.of_output(index), unseen.of_output(index), parts.distinct_held_out
        )
    held_out = examples.complete.copy()
    held_out[examples.complete] = parts.held_out
    by_name = dict(zip(examples.inputs, x.T, strict=True))
    return Surrogate(
        ranges={name: (float(v.min()), float(v.max())) for name, v in by_name.items()},
        medians={name: float(np.median(values)) for name, values in by_name.items()},
        learned=learned,
        score=Score(scores, rows=len(unseen.x), skipped=int((~examples.complete).sum())),
        held_out=held_out,
    )
