import pytest
from matplotlib.figure import Figure

import tumble as tb
from tumble.draw.scene.units import times_in_words


@pytest.mark.parametrize(
    ("options", "is_in_metres"),
    [
        ({}, True),
        ({"gravity": 0}, True),
        ({"gravity": (0, 9.81)}, True),
        ({"gravity": (0, 900)}, False),
        ({"gravity": 9810}, False),
        ({"gravity": 0, "y_down": True}, False),
    ],
    ids=str,
)
def test_only_a_world_in_metres_has_si_units_on_its_figures(options, is_in_metres):
    world = tb.World(**options)
    world.add_circle((6000, 0), 4000, mass=1, force=(500, 0))
    ax = world.plot(Figure().add_subplot(), forces=True)
    (graph,) = world.run(0.1).graphs(ax=Figure().add_subplot(), show="position")
    texts = ax.get_xlabel(), ax.xaxis.get_major_formatter()(6000), graph.get_ylabel()
    assert texts == (("x (km)", "6", "position (m)") if is_in_metres else ("x", "6000", "position"))
    assert "applied 500" + " N" * is_in_metres in [text.get_text() for text in ax.texts]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        ((0,), "0 s"),
        ((0, 5400), "0 to 5400 s"),
        ((0, 38_000), "0 to 10.56 h"),
        ((27.3 * 86400,), "27.3 days"),
        ((86400 * 365.25, 3e9), "1 to 95.06 years"),
    ],
)
def test_long_times_are_in_hours_days_or_years(seconds, words):
    assert times_in_words(*seconds) == words
