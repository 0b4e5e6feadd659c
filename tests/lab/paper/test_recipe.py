import numpy as np

from tumble.lab.paper.grid import build_grid, split
from tumble.lab.paper.published import INPUTS
from tumble.lab.paper.recipe import train


def test_its_steps_are_rmsprop_on_the_mean_squared_error():
    """With one batch an epoch, the shuffle cannot matter."""
    rows = build_grid().sample(32, random_state=0)
    x, y = rows[INPUTS].to_numpy(), rows["series"].to_numpy()
    x = (x - x.mean(0)) / x.std(0)
    start = train(rows, rows, epochs=0, seed=0).weights
    weights = {name: np.array(value, float) for name, value in start.items()}
    assert weights["hidden"].shape == (4, 100)
    squares = dict.fromkeys(weights, 0)
    for _ in range(10):
        hidden = np.maximum(x @ weights["hidden"] + weights["hidden_bias"], 0)
        errors = 2 * (hidden @ weights["output"] + weights["output_bias"] - y) / len(y)
        back = np.outer(errors, weights["output"]) * (hidden > 0)
        slopes = {"hidden": x.T @ back, "hidden_bias": back.sum(0)}
        slopes |= {"output": errors @ hidden, "output_bias": errors.sum()}
        for name, slope in slopes.items():
            squares[name] = 0.9 * squares[name] + 0.1 * slope**2
            weights[name] -= 0.001 * slope / np.sqrt(squares[name] + 1e-7)
    for name, found in train(rows, rows, 10, 0).weights.items():
        assert np.allclose(found, weights[name], atol=1e-5)


def test_it_reaches_three_centimetres_within_a_quarter_of_the_papers_epochs():
    network = train(*split(build_grid(), seed=0), epochs=250, seed=0)
    # The error jumps from one epoch to the next, so any single one depends on the processor.
    assert np.median(network.test_rmse[-50:]) < 0.03
