"""Knock the red crown off the tower. Press anywhere, pull back and let go.

Hold Backspace to take a shot back, and press ← or → to change the wind.
"""

import numpy as np

import tumble as tb

POWER = 6  # m/s for each metre of pull
LONGEST_PULL = 2.2

scene = tb.load_scene("slingshot")
world = scene.world
model, crown = world["stone"], world["crown"]
fork, radius, mass, drag = model.position, model.outlines[0].radius, model.mass, model.drag
world.remove(model)  # each shot is a new stone like it
scenery = len(world.bodies)
pressed_at = None


def pull(point):
    stretch = pressed_at - point
    return stretch * LONGEST_PULL / max(LONGEST_PULL, np.hypot(*stretch))


def add_stone(world, velocity):
    return world.add_circle(
        fork, radius, velocity=velocity, mass=mass, drag=drag, group="sling", color="#566173"
    )


def preview(velocity):
    """The start of the shot, from the same physics in an empty world with the same wind."""
    air = tb.World(wind=world.wind)
    stone = add_stone(air, velocity)
    path = air.run(0.7, record_every=0.05)[stone].position
    return path[path[:, 1] > 0]


def take_aim(world, point):
    global pressed_at
    pressed_at = point
    return True  # or the window would grab what is there


def shoot(world, point):
    global pressed_at
    if pressed_at is not None and np.hypot(*pull(point)) > radius:
        add_stone(world, POWER * pull(point))
    pressed_at = None


def draw(window):
    pouch = fork
    if pressed_at is not None:
        pouch = fork - 0.4 * pull(window.pointer)
        window.draw_dots(preview(POWER * pull(window.pointer)), "#2b7bd6", radius=3)
    window.draw_line([fork - (0.22, 0), pouch, fork + (0.22, 0)], "#5a3d26", width=3)
    window.draw_dots([pouch], "#566173", radius=radius * window.camera.scale)
    # The score is read from the world, so a rewind takes it back too.
    shots = len(world.bodies) - scenery
    if crown.position[1] < 1:
        window.message = f"The crown is down! Shots: {shots}. Press R to play again."
    else:
        window.message = f"Pull back and let go to topple the red crown. Shots: {shots}"


tb.view(
    world,
    on_click=take_aim,
    on_release=shoot,
    on_draw=draw,
    title="Slingshot",
    size=(1200, 600),
    region=scene.picture.region,
    background=scene.picture.background,
)
