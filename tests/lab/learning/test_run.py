import numpy as np
from pytest import approx

from tumble.lab.learning.run import Batches


def test_a_batch_holds_the_rare_bad_rows_and_still_stands_for_all():
    errors = np.random.default_rng(0).normal(size=50_000)
    errors[:10] = 300
    drawn, factor = Batches(len(errors), seed=1).draw(errors, 2000)
    assert set(range(10)) <= set(drawn)
    assert np.mean((factor * errors[drawn]) ** 2) == approx(np.mean(errors**2), rel=0.05)
