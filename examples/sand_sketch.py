"""A heap of sand in a breeze. Click to kick it; the arrow keys change the wind."""

import tumble as tb

world = tb.World(wrap_x=(0, 0.4), wind=(1.5, 0))  # what blows off one side comes in at the other
world.add_ground(friction=1, rolling=0.5)
world.add_sand(heap=(0.2, 0.1), count=1000, radius=0.002, color="tan")


def kick(world, point):
    world.kick(at=point, radius=0.07, speed=2.6)  # over in a moment, like a foot's


tb.view(
    world,
    on_click=kick,
    region=(0, 0, 0.4, 0.4),
    size=(400, 400),
    background="skyblue",
    title="Sand",
)
