"""One throw, written in many ways, always reads the same."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tumble.lab.reading.tracks import read_track

THROW = np.array([[0, 0, 1.5], [0.04, 0.25, 1.625], [0.08, 0.5, 1.75], [0.16, 1, -0.125]])


def rows(form="{t:g},{x:g},{y:g}", *, time=1, length=1, comma=False, end="\n"):
    text = "".join(
        form.format(t=t * time, x=x * length, y=y * length, n=round(t * 25)) + end
        for t, x, y in THROW
    )
    return text.replace(".", ",") if comma else text


def assert_is_the_throw(track):
    assert_allclose(np.column_stack([track.time, track.position]), THROW, rtol=1e-12, atol=1e-15)
    assert (track.skipped, track.height_only) == (0, False)


TABS, SEMICOLONS, SPACES = "{t}\t{x}\t{y}", "{t};{x};{y}", "{t} {x} {y}"
LAYOUTS = {
    "tracker": "mass_A\nt\tx\ty\n" + rows("{t:E}\t{x:E}\t{y:E}", comma=True),
    "tracker with velocities": "t,x,y,v_{x},v_{y},θ_{r},frame,pixelx\n"
    + rows("{t},{x},{y},,,3,{n},7"),
    "avimeca": "Pointages AviMéca\r\nt;x;y\r\n(s);(m);(m)\r\n"
    + rows("{t:.3f};{x:.3E};{y:.3E}", comma=True, end="\r\n"),
    "logger pro": '"VideoAnalysis: Time (s)","VideoAnalysis: X (m)",'
    '"VideoAnalysis: X Velocity (m/s)","VideoAnalysis: Y (m)"\n' + rows("{t},{x},,{y}"),
    "logger pro text": "Vernier Format 2\nthrow.cmbl 1/2/2024\nLatest\nTime\tX\tY\nt\tx\ty\n"
    "s\tcm\tcm\n\n" + rows(TABS, length=100),
    "comment": "// thrown by Ann, twice\nt,y,x\n" + rows("{t},{y},{x}"),
    "numpy": "# t x y\n" + rows("{t:.18e} {x:.18e} {y:.18e}"),
    "commented-out row": "t,x,y\n" + rows().replace("0.08", "# 0.06,9,9\n0.08"),
    "details": "Exported by,Ann\nfps,25\nsize,1920,1080\n\nt,x,y\n" + rows(),
    "details touching the header": "Throw\nMass (kg),0.05\nt,x,y\n" + rows(),
    "title about something else": "Acceleration of a 4 cm ball\nt,x,y\n" + rows(),
    "remark as wide as the table": "t x y\n" + rows(SPACES).replace("0.08", "# at the top\n0.08"),
    "footer": "t,x,y\n" + rows() + "End of export\n\nMade by,Ann\n",
    "zero with a point": "t;x;y\n" + rows(SEMICOLONS, comma=True).replace("0,0;", "0.000;"),
    "quoted decimal commas": "t,x,y\n" + rows('"{t}" "{x}" "{y}"', comma=True).replace(" ", ","),
    "spaces and decimal commas": "t (s) x (m) y (m)\n" + rows(SPACES, comma=True),
    "aligned": "Time     X position   Y position\n" + rows("{t:<8} {x:<12} {y}"),
    "markdown": "```\n| t | x | y |\n|---|---|---|\n" + rows("| {t} | {x} | {y} |") + "```\n",
    "excel's hint": "sep=;\nt;x;y;\n" + rows(SEMICOLONS + ";") + ";;;\n;;;\n",
    "doubled line ends": "t,x,y\r\r\n" + rows(end="\r\r\n"),
    "old mac": "t,x,y\r" + rows(end="\r"),
    "empty row": "t,x,y\n" + rows().replace("0.08", " \n,,\n0.08"),
    "typographic minus": "t,x,y\n" + rows().replace("-", "−"),
    "pandas index": ",t,x,y\n" + rows("{n},{t},{x},{y}"),
    "row ids and notes": "id,t,x,y,note\n" + rows("{n},{t},{x},{y},fine"),
    "names over two lines": '"Time\n(ms)","X\n(m)","Y\n(m)"\n' + rows(time=1000),
    "merged headings": "Time,Position (cm),,Velocity,\n,x,y,x,y\n"
    + rows("{t},{x},{y},1,2", length=100),
    "pixels beside metres": "t,x (px),y (px),x (m),y (m)\n" + rows("{t},1,2,{x},{y}"),
    "functions of time": "t,x(t),y(t)\n" + rows(),
    "z is up": "t,x,z\n" + rows(),
    "french": "Temps (s);Position horizontale x (m);Hauteur (m)\n" + rows(SEMICOLONS, comma=True),
    "camel case": "timeMs,posX,posY\n" + rows(time=1000),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(text_file, layout):
    assert_is_the_throw(read_track(text_file(LAYOUTS[layout])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("layout", ["avimeca", "z is up"])
def test_encoding(text_file, layout, encoding):
    assert_is_the_throw(read_track(text_file(LAYOUTS[layout], encoding)))


@pytest.mark.parametrize(
    ("header", "time", "length"),
    [
        ("t (ms),x (mm),y (mm)", 1e3, 1e3),
        ("t [µs],x [cm],y [cm]", 1e6, 100),
        ("t/s,x/ft,y/ft", 1, 1 / 0.3048),
        ("time_ms,x_in,y_in", 1e3, 1 / 0.0254),
        ("Time in seconds,X in Centimetres,Y in Centimetres", 1, 100),
        ("t,x,y\nms,cm,cm", 1e3, 100),
        ("t,x,y\nms,,", 1e3, 1),
        ("t,x,y\n-,(cm),(cm)", 1, 100),
        ("t,x,y\n(ms),-,-", 1e3, 1),
        ("time ms since release,x,y", 1e3, 1),
        ("t（ms）,x（cm）,y（cm）", 1e3, 100),
    ],
)
def test_declared_units_are_converted(text_file, header, time, length):
    body = rows("{t},{x},{y}", time=time, length=length)
    assert_is_the_throw(read_track(text_file(f"{header}\n{body}")))


OPTIONS = {
    "order": (rows("{y},{t},9,{x}"), {"columns": "y, t, _, x"}),
    "list": (rows(), {"columns": ["time", "x", "y"]}),
    "indices": (rows("{y},{t},{x}"), {"columns": {"time": 1, "x": np.int64(2), "y": 0}}),
    "names": ("A (ms),B,C\n" + rows(time=1e3), {"columns": {"time": "a", "x": "B", "y": "C"}}),
    "names as text": ("t,B,C\n" + rows(), {"columns": "x=B,y=2"}),
    "only the time": ("when,x,y\n" + rows(), {"columns": {"time": "when"}}),
    "frames": ("Frame #,x,y\n" + rows("{n},{x},{y}"), {"fps": 25}),
    "frames called t": ("t,x,y\n" + rows("{n},{x},{y}"), {"fps": 25}),
    "frames by order": (rows("{n},{x},{y}"), {"fps": 25, "columns": "frame,x,y"}),
    "fps that agrees": ("t,x,y\n" + rows(), {"fps": 25}),
    "slow motion": (
        "t,x,y,frame\n" + rows("{t},{x},{y},{n}", time=8),
        {"fps": 25, "columns": "time="},
    ),
    "pixels": ("t,x (px),y (px)\n" + rows(length=8), {"scale": 1 / 8}),
    "wrong unit": ("t,x (cm),y (cm)\n" + rows(length=8), {"scale": 1 / 8}),
}


@pytest.mark.parametrize("case", OPTIONS)
def test_options_say_what_the_file_does_not(text_file, case):
    text, options = OPTIONS[case]
    assert_is_the_throw(read_track(text_file(text), **options))


def test_bare_pixels_that_point_down(text_file):
    path = text_file("600;170;\n610;172;\nnan;nan;\n660;176;\n")
    track = read_track(path, columns="y,x", fps=100, scale=0.002, y_down=True)
    assert_allclose(track.time, [0, 0.01, 0.03])
    assert_allclose(track.position, [[0.34, -1.2], [0.344, -1.22], [0.352, -1.32]])
    assert (track.name, track.source, track.skipped) == ("throw", path, 1)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Time (s),Position (m),Velocity (m/s)\n0,2.5,\n1,2,3\n2,0.5,\n", {}),
        ("t,x,y\n0,1,2.5\n1,1,2\n2,1,0.5\n", {"columns": {"y": "y"}}),
        ("2,5\n2,0\n0,5\n", {"columns": "y", "fps": 1, "decimal": ","}),
        ("height\n2.5\n2\n0.5\n", {"fps": 1}),
    ],
)
def test_height_alone(text_file, text, options):
    track = read_track(text_file(text), **options)
    assert track.height_only
    assert track.time.tolist() == [0, 1, 2]
    assert track.position.tolist() == [[0, 2.5], [0, 2], [0, 0.5]]


def test_blank_samples_are_skipped_and_counted(text_file):
    track = read_track(text_file("t,x,y\n0,,\n1,1,5\n2,NaN,6\n3,3,7\n,4,8\n5,5,9\n6,6,#N/A\n7,7"))
    assert track.time.tolist() == [1, 3, 5]
    assert track.skipped == 5


def test_workbook_with_notes_and_numbers_stored_as_text(workbook):
    body = [[None, t, str(x).replace(".", ","), y] for t, x, y in THROW]
    path = workbook(
        Notes=[["Filmed by Ann"], ["mass", 0.05], ["fps", 25]],
        Data=[[], [None, "Throw"], [None, "t", "x", "y"], *body],
        Results=[["slope", "offset"], [1, 2], [3, 4], [5, 6]],
    )
    assert_is_the_throw(read_track(path))
