import numpy as np
import pygame
import pytest

import tumble as tb
from tumble.draw.scene.live import moment_of

RED, WHITE = (255, 0, 0), (255, 255, 255)


def drawn(world, camera, surface=None):
    surface = surface or pygame.Surface((200, 100), depth=32)
    surface.fill(WHITE)
    tb.draw_world(surface, world, camera)
    return lambda point: tuple(surface.get_at(camera.to_screen(point).astype(int).tolist()))[:3]


def test_a_camera_maps_both_ways_with_y_up():
    camera = tb.Camera.fit((0, 0, 4, 1), size=(200, 100))
    assert camera.to_screen([(0, 0), (4, 1)]).tolist() == [[0, 75], [200, 25]]
    assert camera.to_world((100, 50)).tolist() == [2, 0.5]
    with pytest.raises(tb.InputError, match="scale"):
        camera.scale = 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: pygame.Surface((200, 100), depth=32),
        lambda: pygame.Surface((200, 100), depth=24),
        lambda: pygame.Surface((200, 100), pygame.SRCALPHA),
        lambda: pygame.Surface((300, 300), depth=32).subsurface((7, 9, 200, 100)),
    ],
)
def test_shapes_land_where_they_are_on_any_surface(make):
    world = tb.World()
    world.add_ground(-0.8, color="red")
    world.add_circle((-1.5, 0.5), 0.3, color="red")
    world.add_polygon([(0, 0), (1.5, 0), (1.5, 0.9), (0.75, 0.3), (0, 0.9)], color="red")
    at = drawn(world, tb.Camera(scale=50), make())
    assert {at(point) for point in [(-1.6, 0.6), (0.1, 0.6), (1.4, 0.6), (1.9, -0.9)]} == {RED}
    assert {at(point) for point in [(-1.22, 0.78), (0.75, 0.6), (0, -0.5)]} == {WHITE}


def test_the_clip_rectangle_is_kept():
    world, surface = tb.World(), pygame.Surface((200, 100), depth=32)
    world.add_ground(9, color="red")
    surface.set_clip((0, 0, 100, 100))
    at = drawn(world, tb.Camera(scale=50), surface)
    assert (at((-1, 0)), at((1, 0))) == (RED, (0, 0, 0))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e11])
def test_any_zoom_draws(scale):
    for name in "car", "sand":
        drawn(tb.load_scene(name).world, tb.Camera((0.1, 0.01), scale))


def test_a_grain_on_the_boundary_shows_on_both_sides():
    world = tb.World(wrap_x=(-2, 2))
    world.add_sand(positions=[(1.95, 0)], radius=0.2, spread=0)
    at = drawn(world, tb.Camera(scale=50))
    assert at((1.9, 0)) == at((-1.95, 0)) != WHITE


def test_a_body_keeps_its_colour_as_others_come_and_go():
    world = tb.World()
    first, _ = world.add_circle((0, 0), 1), world.add_circle((3, 0), 1)
    color = moment_of(world).sketch.shapes.colors[1]
    world.remove(first)
    world.add_circles(np.arange(40).reshape(-1, 2) * 3.0 + 9, 1)
    assert moment_of(world).sketch.shapes.colors[0].tolist() == color.tolist()


def test_wrong_arguments_are_named():
    surface, world = pygame.Surface((9, 9)), tb.World()
    for arguments, word in [
        ((world, surface), "surface"),
        ((surface, "ball", tb.Camera()), "World"),
        ((surface, world, 3), "camera"),
    ]:
        with pytest.raises(tb.InputError, match=word):
            tb.draw_world(*arguments)
