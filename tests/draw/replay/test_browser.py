"""The replay page, driven in headless Chromium. Every test fails on an error or a request."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

import tumble as tb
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
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    page = visit(glide(), phone, region=REGION, title="A title that is far too long for one line")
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
