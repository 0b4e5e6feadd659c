"""The replay page, driven in headless Chromium. Every test fails on an error or a request."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

import tumble as tb
from tests.draw.recordings import G, ball_states, circle, record, strung
from tumble.draw import theme

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
REGION = (0, 0, 4, 3)
LABEL_ROOM = 22
PHONES = [(360, 640), (320, 480), (667, 320), (568, 260), (844, 390)]
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser(system_program):
    program = system_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a recording's page, paused, or else some HTML."""
    complaints, pages = [], []

    def open_page(shown, device=None, **options):
        path = tmp_path / "page.html"
        if isinstance(shown, str):
            path.write_text(shown, encoding="utf-8")
        else:
            shown.animate(path, **options)
        page = browser.new_page(**{"reduced_motion": "reduce", **(device or {})})
        pages.append(page)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("request", lambda asked: asked.url == path.as_uri() or complaints.append(asked.url))
        page.goto(path.as_uri())
        for frame in page.frames[1:] or page.frames:
            frame.wait_for_selector("#play[aria-label]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def glide(name="puck", seconds=2):
    world = tb.World(gravity=0)
    world.add_circle((1, 1), 0.2, velocity=(1, 0.5), mass=2, name=name, color="red")
    return world.run(seconds)


def spot(page, x, y):
    """Where a point of REGION is in the window, before any zoom."""
    box = page.locator("#picture").bounding_box()
    room = box["height"] - LABEL_ROOM
    scale = min(box["width"] / 4, room / 3)
    return box["x"] + box["width"] / 2 + (x - 2) * scale, box["y"] + room / 2 - (y - 1.5) * scale


def painted(page, color):
    """The window's (x, y) of each pixel of the picture that has this colour."""
    page.evaluate(TWO_FRAMES)
    box = page.locator("#picture").bounding_box()
    pixels = np.array(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"))
    found = np.argwhere((pixels == ImageColor.getrgb(color)).all(axis=2))
    return found[:, ::-1] + (box["x"], box["y"])


def phone(width=360, height=640):
    return {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}


def readings(page):
    page.evaluate(TWO_FRAMES)
    texts = page.locator("figcaption > span").all_inner_texts()
    return {name: float(value.replace("−", "-")) for name, value in map(str.split, texts)}


def swipe(page, x, y, right, down):
    screen = page.context.new_cdp_session(page)
    for share in np.linspace(0, 1, 16):
        finger = [{"x": x + share * right, "y": y + share * down}]
        kind = "touchMove" if share else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate(TWO_FRAMES)


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_it_plays_pauses_and_changes_speed(visit):
    page = visit(glide(seconds=60), {"reduced_motion": "no-preference"})
    expect(page.locator("#clock")).not_to_contain_text("0.00 /")
    page.get_by_label("Pause").click()
    page.evaluate(TWO_FRAMES)
    stopped = page.locator("#clock").inner_text()
    page.evaluate(TWO_FRAMES)
    expect(page.locator("#clock")).to_have_text(stopped)
    page.keyboard.press("]")
    expect(page.locator("#speed")).to_have_value("2")
    page.get_by_label("Play", exact=True).click()
    expect(page.locator("#clock")).not_to_have_text(stopped)


def test_scrubbing_moves_a_body_and_a_click_graphs_it(visit):
    page = visit(glide(), region=REGION)
    page.locator("#scrub").fill("0.75")
    assert painted(page, "red").mean(axis=0) == pytest.approx(spot(page, 2.5, 1.75), abs=2)
    page.mouse.click(*spot(page, 2.5, 1.75))
    for reading in "puck", "x 2.500", "y 1.750", "vx 1.000", "vy 0.500", "½mv² 1.25":
        expect(page.locator("#graphs")).to_contain_text(reading)
    page.locator("figure canvas").first.click(position={"x": 5, "y": 20})
    expect(page.locator("#clock")).to_have_text("0.00 / 2.00 s")
    expect(page.locator("#graphs")).to_contain_text("x 1.000")


def test_the_mouse_zooms_about_itself_and_pans(visit):
    page = visit(glide(), region=REGION)
    before, center = painted(page, "red"), np.array(spot(page, 1, 1))
    page.mouse.move(*center)
    page.mouse.wheel(0, -200)
    page.mouse.down()
    page.mouse.move(*(center + (80, -40)), steps=3)
    page.mouse.up()
    after = painted(page, "red")
    assert len(after) > 2 * len(before)
    assert after.mean(axis=0) == pytest.approx(center + (80, -40), abs=3)
    expect(page.locator("#graphs")).to_be_hidden()
    page.get_by_label("Fit the view").click()
    assert len(painted(page, "red")) == len(before)


def test_keys_alone_step_choose_and_close(visit):
    page = visit(glide())
    for key in "End", "Shift+ArrowLeft", "n":
        page.keyboard.press(key)
    expect(page.locator("#clock")).to_have_text("1.00 / 2.00 s")
    expect(page.locator("#graphs")).to_contain_text("x 2.000")
    page.keyboard.press("Escape")
    expect(page.locator("#graphs")).to_be_hidden()
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()


def test_a_phone_taps_and_pinches_and_everything_fits(visit):
    title = "A title that is far too long for one line"
    page = visit(glide(), phone(360, 700), region=REGION, title=title)
    page.touchscreen.tap(*spot(page, 1, 1))
    expect(page.locator("#graphs")).to_contain_text("puck")
    expect(page.locator("#speed")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    before, (x, y) = painted(page, "red"), spot(page, 1, 1)
    screen = page.context.new_cdp_session(page)
    for kind, gap in ("touchStart", 20), ("touchMove", 40), ("touchMove", 50):
        fingers = [{"x": x + side * gap, "y": y} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert len(painted(page, "red")) > 3 * len(before)


def test_two_replays_in_a_notebook_keep_apart(visit):
    page = visit(glide("one")._repr_html_() + glide("two", seconds=3)._repr_html_())
    first, second = (page.locator("iframe").nth(index).content_frame for index in (0, 1))
    first.locator("#scrub").fill("0.5")
    first.get_by_role("button", name="one").click()
    expect(first.locator("#clock")).to_have_text("1.00 / 2.00 s")
    second.locator("#clock").scroll_into_view_if_needed()
    expect(second.locator("#clock")).to_have_text("0.00 / 3.00 s")
    expect(second.locator("#graphs")).to_be_hidden()


@pytest.mark.parametrize("in_notebook", [False, True])
def test_names_stay_text(visit, in_notebook):
    name = "</script><!--<b>$data ${script} \"é' &amp;"
    page = visit(glide(name)._repr_html_() if in_notebook else glide(name), title=name)
    frame = page.frames[-1]
    frame.locator("#legend button").click()
    expect(frame.locator("#legend")).to_have_text(name)
    expect(frame.locator("h2")).to_contain_text(name)
    assert in_notebook or page.title() == name


def test_every_form_and_a_joint_are_painted_while_they_exist(visit):
    world = tb.World(gravity=0)
    world.add_ground(color="olive")
    world.add_chain([(0, 1), (0, 3)], color="teal")
    box = world.add_box((1, 1), (0.5, 0.5), color="red")
    world.add_polygon([(2, 1), (3, 1), (2.4, 1.3), (2, 2)], color="blue")
    world.add_capsule((4, 1), (4, 2), radius=0.1, color="lime")
    world.add_rod(None, box, at_a=(1, 3), at_b=(1, 1))
    removals = [box]
    run = world.run(
        1, on_step=lambda _: world.time > 0.5 and removals and world.remove(removals.pop())
    )
    page = visit(run)
    for color in "olive", "teal", "red", "blue", "lime", theme.JOINT:
        assert len(painted(page, color)) > 20, color
    page.keyboard.press("End")
    assert len(painted(page, "red")) == 0
    assert len(painted(page, theme.JOINT)) < 20


def test_bodies_and_grains_cross_the_boundary_the_short_way(visit):
    world = tb.World(gravity=0, wrap_x=(0, 4))
    world.add_circle((3.5, 1), 0.2, velocity=(1, 0), color="red")
    world.add_sand(positions=[(3.5, 2)], radius=0.1, velocity=(1, 0), drag=None, color="black")
    page = visit(world.run(1, record_every=1), region=REGION)
    page.locator("#scrub").fill("0.5")
    left, right = spot(page, 0, 0)[0], spot(page, 4, 0)[0]
    for tones in ["red"], ["black", "#333"]:
        x = np.concatenate([painted(page, tone) for tone in tones])[:, 0]
        assert (x.min(), x.max()) == pytest.approx((left, right), abs=3)


def test_poured_grains_appear_when_they_are_poured(visit):
    world = tb.World()
    world.add_emitter(at=(0, 0.3), rate=100, width=0.08, velocity=(0, -1), color="red")
    page = visit(world.run(0.2))
    assert len(painted(page, "red")) == 0
    page.keyboard.press("End")
    assert len(painted(page, "red")) > 100


def test_readings_agree_with_theory_the_picture_and_each_other_round_a_bounce(visit):
    page = visit(tb.load_scene("ball").world.run(4, record_every=0.1), region=REGION)
    page.get_by_role("button", name="ball").click()
    for time in 1.6, 1.65, 400 / 240, 405 / 240, 1.7, 2.825, 2.875:
        page.locator("#scrub").fill(f"{time / 4:.9g}")
        seen, (x, y, _, vx, vy, _) = readings(page), ball_states(np.array([time]))[0]
        assert [seen[name] for name in ("x", "y")] == pytest.approx([x, y], abs=0.01)
        assert [seen[name] for name in ("vx", "vy")] == pytest.approx([vx, vy], abs=0.05)
        assert seen["½mv²"] == pytest.approx((seen["vx"] ** 2 + seen["vy"] ** 2) / 2, abs=0.06)
        assert seen["kinetic"] == pytest.approx(seen["½mv²"], abs=0.06)
        assert seen["potential"] == pytest.approx(G * seen["y"], abs=0.1)
        assert seen["total"] == pytest.approx(seen["kinetic"] + seen["potential"], abs=0.11)
        if x < 4:
            drawn = painted(page, theme.ACCENTS[0]).mean(axis=0)
            assert drawn == pytest.approx(spot(page, x, y), abs=2)


def test_no_reading_lies_between_the_speeds_before_and_after_an_impact(visit):
    world = tb.World(gravity=0)
    world.add_ground()
    world.add_circle((0, 0.6031), 0.1, velocity=(0, -5), restitution=1)
    page = visit(world.run(0.2, record_every=0.04))
    page.keyboard.press("n")
    speeds = set()
    for share in np.linspace(0.48, 0.53, 11):
        page.locator("#scrub").fill(f"{share:.4g}")
        speeds.add(round(readings(page)["vy"], 1))
    assert speeds == {-5, 5}


def test_a_bodys_energy_includes_its_spin(visit):
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 0.5, mass=2, velocity=(3, 0), angular_velocity=-6)
    page = visit(world.run(1))
    page.keyboard.press("n")
    seen = readings(page)
    assert [seen[name] for name in ("½mv²", "½Iω²", "sum", "kinetic")] == [9, 4.5, 13.5, 13.5]


@pytest.mark.parametrize("others", [0, 60])
def test_a_bodys_energy_includes_its_height_even_in_a_crowd(visit, others):
    world = tb.World(gravity=10)
    world.add_circles([(x, 3) for x in range(1 + others)], 0.1, mass=2)
    page = visit(world.run(0.5))
    page.keyboard.press("n")
    page.keyboard.press("End")
    seen = readings(page)
    assert [seen[name] for name in ("½mv²", "height", "sum")] == [25, 35, 60]
    assert seen.get("ay") == (None if others else -10)


def test_recorded_forces_are_graphed(visit):
    world = tb.World(gravity=10)
    world.add_rope(None, world.add_circle((0, 0), 0.1, mass=2), at_a=(0, 1), name="<i>")
    page = visit(world.run(0.5, forces="<i>"))
    page.keyboard.press("g")
    expect(page.locator("#graphs")).to_contain_text("<i> tension 20.0")


def test_strings_and_water_are_where_the_scene_has_them(visit):
    wheels = [((1, 2), -0.5), ((2, 1.5), -0.2), ((3, 2), -0.5)]  # it passes over the second
    run = strung((0.5, 0.5), (3.5, 0.5), wheels, waters=[(-np.inf, -np.inf, 2, 0.3)])
    page = visit(run, region=REGION, background="black")
    page.evaluate(TWO_FRAMES)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")

    def color(x, y):
        across, down = map(round, spot(page, x, y))
        return np.array(picture.crop((across - 2, down - 2, across + 3, down + 3))).max(axis=(0, 1))

    for place in (0.5, 1.2), (1 - 0.5**1.5, 2 + 0.5**1.5), (2, 2.5), (3.5, 1.2):
        assert color(*place) == pytest.approx(ImageColor.getrgb(theme.ROPE), abs=25)
    assert not color(1.6, 1.95).any()
    assert (color(1.5, 0.15)[2] > 40, color(2.5, 0.15).any()) == (True, False)


@pytest.mark.parametrize("size", [1e-4, 1, 1e4])
def test_rounding_noise_reads_as_zero_and_small_motion_does_not(visit, size):
    time = np.linspace(0, 1, 50)
    noise = np.random.default_rng(0).normal(size=(50, 6)) * 5e-18 * size
    creep = np.outer(time, (1, 0, 0, 0, 0, 0)) + (0, 0, 0, 1, 0, 0)
    page = visit(record(time, (circle("a", size), noise), (circle("b", size), 1e-4 * size * creep)))
    page.keyboard.press("n")
    assert set(readings(page).values()) == {0}
    page.keyboard.press("n")
    assert readings(page)["vx"] == pytest.approx(1e-4 * size)


@pytest.mark.parametrize(
    "control", ["#zoom-in", "#zoom-fit", "#show-graphs", "#legend button", "#scrub", "#speed"]
)
def test_space_plays_and_pauses_after_a_click_on_any_control(visit, control):
    page = visit(glide(seconds=60))
    page.click(control)
    if control == "#speed":
        page.keyboard.press("Enter")  # closes the menu
    expanded = page.locator("#show-graphs").get_attribute("aria-expanded")
    for label in "Pause", "Play":
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_attribute("aria-label", label)
        expect(page.locator("#show-graphs")).to_have_attribute("aria-expanded", expanded)


def test_space_presses_a_control_that_tab_has_reached(visit):
    page = visit(glide())
    for key in "Tab", "Space":
        page.keyboard.press(key)
    expect(page.locator("#graphs")).to_contain_text("puck")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


@pytest.mark.parametrize(
    ("modifiers", "speed"), [("Control+Alt", "2"), ("Alt", "2"), ("Control", "1"), ("Meta", "1")]
)
def test_a_bracket_may_be_typed_with_altgr_or_option(visit, modifiers, speed):
    page = visit(glide())
    page.keyboard.press(f"{modifiers}+]")
    expect(page.locator("#speed")).to_have_value(speed)


def test_a_finger_scrolls_the_graphs_without_seeking_and_seeks_sideways(visit):
    page = visit(glide(), phone())
    page.get_by_role("button", name="puck").tap()
    x, y = middle(page.locator("figure canvas").nth(1))
    swipe(page, x, y, 50, 0)
    assert readings(page)["x"] > 2
    page.keyboard.press("Home")
    swipe(page, x, y, 15, -90)
    assert page.evaluate("document.getElementById('graphs').scrollTop") > 30
    expect(page.locator("#clock")).to_have_text("0.00 / 2.00 s")


@pytest.mark.parametrize("way", ["button", "wheel", "chosen afterwards"])
def test_zoom_follows_the_chosen_body_until_the_view_is_dragged(visit, way):
    page = visit(glide(), region=REGION)
    if way != "chosen afterwards":
        page.keyboard.press("n")
    page.mouse.move(*spot(page, 3.5, 2.5))
    for _ in range(3):
        page.mouse.wheel(0, -200) if way == "wheel" else page.click("#zoom-in")
    if way == "chosen afterwards":
        page.keyboard.press("n")
    center = np.array(spot(page, 2, 1.5))
    for share in "0", "0.3", "1":
        page.locator("#scrub").fill(share)
        assert painted(page, "red").mean(axis=0) == pytest.approx(center, abs=2)
    page.mouse.move(*center)
    page.mouse.down()
    page.mouse.move(*(center + (60, 0)))
    page.mouse.up()
    assert painted(page, "red").mean(axis=0) == pytest.approx(center + (60, 0), abs=2)


@pytest.mark.parametrize("size", [(1280, 720), *PHONES[::2]])
@pytest.mark.parametrize("scene", ["cradle", "bridge", "ragdoll"])
def test_every_name_shows_beside_a_long_title(visit, scene, size):
    run = tb.load_scene(scene).world.run(0.1)
    page = visit(run, phone(*size), title="A long title, which goes on and on. " * 6)
    names = [one.label for one in run.subjects if one.named and one.kind != "static"]
    assert len(names) >= 5
    for name in names:
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name=names[-1], exact=True).tap()
    expect(page.locator("h2")).to_contain_text(names[-1])


@pytest.mark.parametrize("size", PHONES)
def test_every_control_stays_in_reach_beside_the_graphs(visit, size):
    page = visit(tb.load_scene("ragdoll").world.run(0.1), phone(*size), title="A long title " * 9)
    page.get_by_role("button", name="torso").tap()
    for name in "zoom-in", "zoom-out", "zoom-fit", "play", "scrub", "speed", "show-graphs":
        expect(page.locator(f"#{name}")).to_be_in_viewport(ratio=1)
    expect(page.locator("figure canvas").first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_scale_labels_have_paper_under_them_on_sand(visit):
    world = tb.World(gravity=0)
    world.add_sand(region=(-1, -1, 1, 1), radius=0.02, color="black")
    page = visit(world.run(0.05), region=(-0.2, -0.2, 0.2, 0.2), background="black")
    box = page.locator("#picture").bounding_box()
    label = {"x": box["x"] + box["width"] / 2 - 14, "y": box["y"] + box["height"] - 17}
    shot = page.screenshot(clip=label | {"width": 28, "height": 12})
    grey = np.array(Image.open(io.BytesIO(shot)).convert("L"))
    assert np.median(grey) > 220
    assert grey.min() < 170


def test_an_attractor_is_marked_while_it_exists(visit):
    world = tb.World(gravity=0)
    attractor = world.add_attractor((3, 2), strength=1)
    run = world.run(
        1, on_step=lambda _: world.time > 0.5 and not attractor.removed and world.remove(attractor)
    )
    page = visit(run, region=REGION)
    x, y = spot(page, 3, 2)
    for key, is_marked in ("Home", True), ("End", False):
        page.keyboard.press(key)
        page.evaluate(TWO_FRAMES)
        shot = page.screenshot(clip={"x": x - 4, "y": y - 4, "width": 8, "height": 8})
        assert (Image.open(io.BytesIO(shot)).convert("L").getextrema()[0] < 150) == is_marked


def test_an_hour_of_play_is_graphed_with_its_briefest_peak(visit):
    time = np.linspace(0, 3600, 108_001)
    states = np.zeros((len(time), 6))
    states[54_321, 3] = 7
    page = visit(record(time, (circle("ball", 1), states)))
    page.keyboard.press("n")
    page.locator("#scrub").fill(f"{54_321 / 108_000:.9g}")
    assert readings(page)["vx"] == 7
    graph = page.locator("figure canvas").nth(1)
    page.keyboard.press("Home")
    page.evaluate(TWO_FRAMES)
    top = np.array(Image.open(io.BytesIO(graph.screenshot())).convert("RGB"), int)[:20]
    assert (top[..., 2] - top[..., 0]).max() > 100  # blue


def test_with_y_down_the_page_is_the_right_way_up_and_grains_keep_their_colours(visit):
    world = tb.World(gravity=0, y_down=True)
    world.add_ground(y=2.5, color=(0, 255, 0))
    world.add_polygon([(0.5, 0.5), (1.4, 0.5), (0.5, 1.4)], color=(255, 0, 0), name="wedge")
    sand = world.add_sand(positions=[(3, 1)], radius=0.2, color=[(0, 0, 255)])

    def repaint(_):
        sand.colors = "magenta" if world.time > 0.5 else "blue"

    page = visit(world.run(1, on_step=repaint), region=REGION)

    def on_page(x, y):
        return spot(page, x, 3 - y)

    assert painted(page, "red").mean(axis=0) == pytest.approx(on_page(0.8, 0.8), abs=3)
    assert painted(page, "red")[:, 1].min() == pytest.approx(on_page(0, 0.5)[1], abs=3)
    assert painted(page, "lime")[:, 1].min() == pytest.approx(on_page(0, 2.5)[1], abs=3)
    assert painted(page, "blue").mean(axis=0) == pytest.approx(on_page(3, 1), abs=3)
    page.keyboard.press("End")
    assert painted(page, "magenta").size
    assert not painted(page, "blue").size
    x, y = on_page(3, 1)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 40)
    page.mouse.up()
    assert painted(page, "magenta").mean(axis=0) == pytest.approx((x, y + 40), abs=3)


def test_a_compound_shows_the_parts_that_it_had_then(visit):
    world = tb.World(gravity=0)
    parts = [world.add_box((x, 1.5), (1, 1)) for x in (1.5, 2.5)]
    pair = world.add_compound(parts, color="red")

    def split(world):
        if world.time > 0.5 and len(pair.parts) == 2:
            world.remove(pair.remove_part(pair.parts[1]))

    page = visit(world.run(1, on_step=split), region=REGION)
    for key, expected in ("End", [True, False]), ("Home", [True, True]):
        page.keyboard.press(key)
        page.evaluate(TWO_FRAMES)
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        colors = [picture.getpixel(spot(page, x, 1.8)) for x in (1.2, 2.3)]
        assert [red > 2 * green for red, green, _ in colors] == expected


@pytest.mark.parametrize(("gravity", "unit"), [(9.81, " (m)"), ((0, 900), "")])
def test_only_a_world_in_metres_has_si_units(visit, gravity, unit):
    world = tb.World(gravity=gravity)
    world.add_circle((0, 0), 10, name="ball")
    page = visit(world.run(0.5))
    page.keyboard.press("n")
    expect(page.get_by_text(f"Position{unit}", exact=True)).to_be_visible()
