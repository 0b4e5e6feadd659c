import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import tumble as tb
from tests.draw.recordings import circle, coasting, record
from tumble.draw.figures.graphs import graphs, save_graphs


def four():
    return Figure().subplots(2, 2)


def curves(ax):
    return {line.get_label(): line.get_ydata() for line in ax.get_lines()}


def bouncing(name="ball", duration=2):
    world = tb.World()
    world.add_ground()
    world.add_circle((0, 2), 0.1, velocity=(1, 0), restitution=0.8, friction=0, name=name)
    return world.run(duration)


def test_the_curves_are_those_of_the_run():
    run = bouncing(duration=0.5)
    position, velocity, acceleration, energy = map(curves, graphs(run, ax=four()))
    assert np.array_equal(position["ball y"], run["ball"].position[:, 1])
    assert np.array_equal(velocity["ball x"], run["ball"].velocity[:, 0])
    assert acceleration["ball y"] == pytest.approx(-9.81)
    assert set(energy) == {"kinetic", "potential", "total"}


def test_a_bounce_neither_flattens_gravity_nor_leaves_the_ledger():
    _, _, acceleration, energy = graphs(bouncing(), ax=four())
    low, high = acceleration.get_ylim()
    assert -20 < low < -9.81 < 0 < high < 20
    lines = curves(energy)
    assert lines["total"] + lines["lost to impacts"] == pytest.approx(lines["total"][0])


def test_names_stay_text(tmp_path):
    name = r"_$\nonsense$"
    run = bouncing(name)
    assert save_graphs(run, tmp_path / "graphs.png", title=name).stat().st_size
    assert graphs(run, ax=four())[0].get_legend().get_texts()[0].get_text() == f"{name} x"


def test_a_new_figure_or_a_divided_axes():
    plt.switch_backend("agg")
    panels = graphs(bouncing(), title=r"$\nonsense$")
    panels[0].figure.canvas.draw()
    plt.close(panels[0].figure)
    assert len(graphs(bouncing(), ax=Figure().subplots())) == len(panels) == 4


def test_choosing_bodies():
    world = tb.World()
    crowd = world.add_circles([(x, 0) for x in range(12)], 0.1)
    run = world.run(0.1)
    for bodies, count in (None, 3), (crowd[0], 1), (crowd[:2], 2), ([crowd[1].label], 1), ([], 0):
        assert len(graphs(run, bodies, four())[0].get_lines()) == 2 * count
    with pytest.raises(tb.InputError, match="at most 8"):
        graphs(run, crowd)


def test_bad_input():
    with pytest.raises(tb.InputError, match="Did you mean 'ball'"):
        graphs(bouncing(), "bal")
    with pytest.raises(tb.InputError, match="four Matplotlib Axes"):
        graphs(bouncing(), ax=Figure().subplots(2))
    with pytest.raises(tb.InputError, match="one instant"):
        graphs(bouncing(duration=0))


@pytest.mark.parametrize("speed", [0, 3])
def test_rounding_noise_is_not_graphed(speed):
    time = np.linspace(0, 1, 50)
    noise = np.random.default_rng(0).normal(size=(50, 6)) * (1e-12 if speed else 5e-18)
    run = record(time, (circle("ball", 0.1), coasting(time, (0, 0, 0), (speed, speed, 0)) + noise))
    for panel in graphs(run, ax=Figure().subplots(2, 2)):
        assert np.ptp(panel.get_ylim()) > 0.01


def test_show_chooses_own_energy_momentum_and_forces():
    world = tb.World()
    world.add_ground(friction=0.5)
    box = world.add_box((0, 0.1), (1, 0.2), mass=2, velocity=(4, 0), friction=0.5, name="box")
    run = world.run(0.5, forces=box)
    show = ["body_energy", "momentum", "angular_momentum", "force", "acceleration"]
    own, momentum, turning, force, rate = map(
        curves, graphs(run, ax=Figure().subplots(), show=show)
    )
    speed = 4 - 0.5 * 9.81 * run.time
    assert own["translational"] == pytest.approx(speed**2, rel=1e-4)
    assert own["box total"] == pytest.approx(speed**2 + 0.2 * 9.81, rel=1e-4)
    assert momentum["whole world x"] == pytest.approx(2 * speed, rel=1e-4)
    assert turning["box"] == pytest.approx(-0.2 * speed, rel=1e-4)
    assert force["box friction"] == pytest.approx(9.81, rel=1e-4)
    assert rate["box x"] == pytest.approx(-0.5 * 9.81, rel=1e-4)
    with pytest.raises(tb.InputError, match="has no forces"):
        graphs(bouncing(), show="force")
    with pytest.raises(tb.InputError, match="Did you mean 'momentum'"):
        graphs(run, show="momenta")


def one_panel():
    figure = Figure(figsize=(9, 4), layout="constrained")
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def test_a_title_stands_clear_of_a_legend_of_several_rows():
    world = tb.World()
    world.add_circles([(x, 0) for x in range(8)], 0.1)
    (ax,) = graphs(world.run(0.1), ax=one_panel(), title="Eight", show="position")
    ax.figure.canvas.draw()
    (title,) = ax.findobj(lambda one: isinstance(one, Text) and one.get_text() == "Eight")
    assert title.get_window_extent().y0 >= ax.get_legend().get_texts()[0].get_window_extent().y1


@pytest.mark.parametrize(("x", "unit", "size"), [(4e7, "10⁶ m", 1e6), (4e-6, "10⁻⁶ m", 1e-6)])
def test_a_power_of_ten_is_in_the_label_and_not_under_the_legend(x, unit, size):
    world = tb.World(gravity=0)
    world.add_circle((x, 0), x / 10, velocity=(0, x))
    (ax,) = graphs(world.run(1), ax=one_panel(), show="position")
    ax.figure.canvas.draw()
    assert (ax.get_ylabel(), ax.yaxis.get_offset_text().get_text()) == (f"position ({unit})", "")
    ticks = [float(label.get_text().replace("−", "-")) for label in ax.get_yticklabels()]
    assert ticks == pytest.approx(ax.get_yticks() / size)
