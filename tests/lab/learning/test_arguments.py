"""Which columns and rows `learn` takes, and what it refuses."""

import re
import sys

import numpy as np
import pandas as pd
import pytest

import tumble as tb

X = np.linspace(1, 2, 40)
TABLE = pd.DataFrame({"a": X, "b": np.cos(9 * X), "y": X**2})
FAILED = TABLE.assign(y=TABLE.y.mask(X > 1.9), error=np.where(X > 1.9, "OutOfReach: far", None))


def quickly(table, *columns, **options):
    return tb.learn(table, *columns, epochs=2, hidden=(3,), **options)


@pytest.mark.parametrize(
    ("inputs", "outputs", "chosen"),
    [
        (None, None, (["a", "b"], ["y"])),
        ("b", None, (["b"], ["a", "y"])),
        (None, ["a"], (["b", "y"], ["a"])),
        (("B", "a"), "Y", (["B", "a"], ["Y"])),
    ],
)
def test_columns_that_are_not_named_are_the_rest(inputs, outputs, chosen):
    model = quickly(TABLE, inputs, outputs)
    assert (model.inputs, model.outputs) == chosen


def test_a_name_may_leave_out_its_unit_but_not_change_it():
    model = quickly(TABLE.rename(columns={"a": "a (m/s)"}), "a", "y")
    assert model.predict(a=1.5).equals(model.predict({"A (m/s)": 1.5}))
    with pytest.raises(tb.NotFoundError, match=r"no column 'a \(m/s\)'"):
        model.predict({"a (km/h)": 1.5})


def test_an_error_column_of_numbers_is_data():
    assert quickly(TABLE.rename(columns={"y": "error"})).outputs == ["error"]


def test_skipping_is_not_offered_when_it_would_leave_too_few_rows():
    with pytest.raises(tb.InputError, match=r"'y' is empty.* leaves 19, which is too few\.$"):
        quickly(TABLE.assign(y=TABLE.y[:19]))
    with pytest.raises(tb.InputError, match="the other 20 with skip_incomplete=True"):
        quickly(TABLE.assign(y=TABLE.y[:20]))


def test_failed_rows_are_left_out_only_on_request_and_counted():
    model = quickly(FAILED, ["a", "b"], skip_incomplete=True)
    assert "left out: 4." in str(model.score)
    assert model.ranges["a"] == (1, X[35])
    assert FAILED[model.held_out].error.isna().sum() == model.score.rows == 7


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, {"outputs": "z"}, "no column 'z'. Choose from 'a', 'b', 'y'"),
        (TABLE, {"inputs": "y", "outputs": "y"}, "'y' is named twice"),
        (TABLE, {"inputs": []}, "inputs is []"),
        (TABLE[["y"]], {}, "No column is left for the inputs"),
        (TABLE[["a", "a", "y"]], {}, "'a' could mean 2 columns"),
        (TABLE.assign(b="left"), {}, "'b' is not a number in 40 of 40 rows"),
        (TABLE.assign(b=[*X[1:], "7"]), {}, "in 1 of 40 rows, first at row 39. The first is '7'"),
        (TABLE.assign(b=X * 1j), {}, "'b' is not a number in 40"),
        (TABLE.assign(b=pd.Timestamp(0)), {}, "'b' is not a number in 40"),
        (TABLE.assign(b=[None, np.inf, *X[2:]]), {}, "'b' is empty, NaN or infinite in 2 of 40"),
        (TABLE.assign(b=pd.array([None, *range(39)], "Int64")), {}, "infinite in 1 of 40"),
        (FAILED, {"inputs": "a"}, "failure in 4 of 40 rows, first at row 36: 'OutOfReach: far'"),
        (FAILED, {"outputs": "y"}, "which of the sweep's columns (a, b, y) were varied"),
        (TABLE.assign(b=3), {}, "'b' is 3 in all 40 rows"),
        (TABLE.assign(y=[0.3, 0.1 + 0.2] * 20), {}, "'y' is 0.3 in all 40 rows"),
        (TABLE.assign(y=X * 1e200), {}, "column 'y' is 2e+200"),
        (TABLE[:19], {}, "19 complete rows of a, b, y"),
        (TABLE[:0], {}, "0 complete rows"),
        (pd.concat([TABLE[:5]] * 8), {}, "40 rows have only 5 different sets of inputs"),
        ({"a": X, "y": X[1:]}, {}, "do not make a table"),
        (TABLE.to_numpy(), {}, "Give a DataFrame"),
        (TABLE, {"seed": -1}, "seed is -1"),
        (TABLE, {"epochs": 0}, "epochs is 0"),
        (TABLE, {"scaling": "logs"}, "Did you mean 'log'?"),
        (TABLE, {"hidden": 16}, "hidden is 16"),
        (TABLE, {"hidden": (100, 100)}, "10,503 weights"),
    ],
)
def test_refusals_name_the_column_and_the_count(table, options, message):
    with pytest.raises(tb.InputError, match=re.escape(message)):
        tb.learn(table, **options)


def test_without_jax_it_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(tb.InputError, match=r"pip install .*\[learn\]"):
        tb.learn(TABLE)
