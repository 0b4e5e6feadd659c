"""The Company table: what small hard cases add to the step of a large pile beside them."""

import tumble as tb
from benchmarks.piles import pyramid
from benchmarks.report import figure, print_table
from benchmarks.timing import seconds_a_step


def _world(company: bool) -> tb.World:
    world = tb.World(sleep=False, threads=1)
    world.add_ground()
    world.add_boxes(pyramid(100).groups[1].positions, (1, 1))
    if company:
        row = [(x, 0.5) for x in (99.5, 101, 102, 103, 104)]
        world.add_circles(row, 0.5, restitution=1, friction=0)[0].velocity = (2, 0)
        world.add_rod(None, world.add_circle((-79, 2), 0.05), at_a=(-80, 2))
        world.add_boxes([(-90, 0.5), (-90, 1.5)], (1, 1), mass=[1, 1000])
    return world


def report(steps: int) -> None:
    alone, together = seconds_a_step([_world(False).step, _world(True).step], steps)
    note = "`pyramid_5050` alone, and with the cradle, the pendulum and the 1000 kg pair beside it."
    row = [figure(1000 * alone), figure(1000 * together), f"{together / alone - 1:.0%}"]
    print_table(
        "Company", note, ["ms a step alone", "in company", "added; the limit is 20%"], [row]
    )
