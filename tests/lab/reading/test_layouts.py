"""One throw, written in many ways, always reads the same."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tumble import InputError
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
BANNER = "Vernier Format 2\r\nthrow 2.cmbl 9/14/2019 10:03:11 .\r\nRun 1\r\n"
EXPONENTS = rows("{t:E}\t{x:E}\t{y:E}", comma=True).replace("E+0", "E").replace("-", "−")
LAYOUTS = {
    "logger pro text with blank cells": BANNER
    + "Time\tX\tY\tX Velocity\nT\tX\tY\tVx\ns\tm\tm\tm/s\n\n"
    + rows(TABS + "\t", comma=True),
    "norwegian exponents": "t\tx\ty\n" + EXPONENTS,
    "swedish exponents": "t\tx\ty\n" + EXPONENTS.replace("E", "×10^"),
    "raised exponents": "t;x;y\n" + rows("{t};{x} × 10⁻²;{y}·10⁻²", length=100),
    "summary table": "t,x,y\n" + rows() + "\nTrack,Length,Distance,Frames\n1,2.1,1.3,20\n",
    "long summary table": "t,x,y\n" + rows() + "Track,Length\n1,2.1\n2,2.2\n3,2.3\n",
    "summary of each column": "t,x,y\n" + rows() + "\n,t,x,y\nmin,0,0,0\nmean,1,1,1\nmax,2,2,2\n",
    "extremes of each column": "t,x,y\n" + rows() + "\n,x,y\nMin,0,0\nMax,2,2\nStd,1,1\n",
    "force on a named object": "t,x_ball,y_ball,F_x,F_y\n" + rows("{t},{x},{y},0,-1"),
    "words after a comma": 't,"x, ball 1","y, ball 1"\n' + rows(),
    "summary rows": "t,x,y\n" + rows() + "Mean,0.4,1.2\nMax,1,1.75\n",
    "results below": "t,x,y\n" + rows() + "\nResults\ng,9.7\nv0,3.1\n",
    "rows in quotes": '"t\tx\ty"\n' + rows('"{t}\t{x}\t{y}"'),
    "quotes in quotes": '"""t"",""x"",""y""";;\n' + rows('"{t},{x},{y}";;'),
    "some rows in quotes": "t;x;y\n" + rows('"{t};{x};{y}"', comma=True),
    "numbered rows": "#,t,x,y\n" + rows("{n},{t},{x},{y}"),
    "gnuplot": "#\tt\tx\ty\tv\n" + rows(TABS + "\t1"),
    "paths as names": "time,/ball/x,/ball/y\n" + rows(),
    "axis after a comma": 'time,"position, x","position, y"\n' + rows(),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    ("header", "length"),
    [("t/s;x/µm;y/µm", 1e6), ("Zeit (s);x (m);y Höhe (m)", 1), ("Café – 5°\nt;x_µm;y_µm", 1e6)],
)
def test_encoding(text_file, header, length, encoding):
    body = rows(SEMICOLONS, length=length, comma=True)
    assert_is_the_throw(read_track(text_file(f"{header}\n{body}", encoding)))


@pytest.mark.parametrize("row_above", ["", "Time;Position;;Velocity;\n"])
@pytest.mark.parametrize(
    "extra",
    [
        *("a_{x};a_{y}", "v_x;v_y", "p_x;p_y", "F x;F y", "Δx;Δy", "x';y'", "ẋ;ẏ", "x_dot;y_dot"),
        *("Aceleracion_X;Aceleracion_Y", "x-Beschleunigung;y-Beschleunigung", "dx/dt;dy/dt"),
        *("prędkość x;prędkość y", "скорость x;скорость y", "x (m s⁻¹);y (m·s^-1)"),
        "Velocity: X;Velocity: Y",
    ],
)
@pytest.mark.parametrize("owner", ["", "1", " ball"])
def test_derived_columns_are_no_second_object(text_file, extra, owner, row_above):
    if not row_above and not extra.endswith(")"):
        extra = ";".join(name + owner for name in extra.split(";"))
    header = f"{row_above}t;x{owner};y{owner};{extra}\n"
    assert_is_the_throw(read_track(text_file(header + rows(SEMICOLONS + ";1;-9.8"))))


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
        ("Zeit in Sekunden,x in Zentimeter,y in Zentimeter", 1, 100),
        ("t/мс,x/см,y/см", 1e3, 100),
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
        ('"height"\n"2,5"\n"2"\n"0,5"\n', {"fps": 1}),
        (BANNER + "Time\tPosition\nt\tx\ns\tcm\n\n0\t250\n1\t200\n2\t50\n", {}),
        (BANNER + "Time\tHeight\nx\ty\ns\tm\n\n0\t2.5\n1\t2\n2\t0.5\n", {}),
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


def test_a_file_is_read_by_what_it_holds(workbook, text_file):
    path = workbook(Data=[["t", "x", "y"], *THROW.tolist()])
    assert_is_the_throw(read_track(path.rename(path.with_suffix(".xls"))))
    assert_is_the_throw(read_track(text_file("t\tx\ty\n" + rows(TABS), name="text.xls")))


def test_workbook_with_notes_and_numbers_stored_as_text(workbook):
    body = [[None, t, str(x).replace(".", ","), y] for t, x, y in THROW]
    path = workbook(
        Notes=[["Filmed by Ann"], ["mass", 0.05], ["fps", 25]],
        Data=[[], [None, "Throw"], [None, "t", "x", "y"], *body],
        Results=[["slope", "offset"], [1, 2], [3, 4], [5, 6]],
    )
    assert_is_the_throw(read_track(path))


@pytest.mark.parametrize(
    ("time", "unit", "length"),
    [
        ("t / s ± 20 ms", "/ m ± 5 mm", 1),
        ("t (s ± 20 ms)", "(m +/- 0.5 cm)", 1),
        ("t/s (±0,02)", "/cm (± 5 mm)", 100),
        ("t / s ± 0.01", "/ cm ± 0.5", 100),
        ("t (± 0.01 s)", "(±0.5 cm)", 100),
        ("t ± 1e-2 s", "± .5 mm", 1000),
        ("t ± 1 %", "[± 2%] in cm", 100),
    ],
)
def test_an_uncertainty_in_a_heading_leaves_its_unit_alone(text_file, time, unit, length):
    text = f"{time};x {unit};y {unit}\n" + rows(SEMICOLONS, length=length)
    assert_is_the_throw(read_track(text_file(text)))


@pytest.mark.parametrize(
    "header",
    ["t,Distance,Height", "Zeit in s,Weite in m,Höhe in m", "t,s (m),h (m)", "t,Ball range,y"],
)
def test_a_length_beside_a_height_is_not_dropped_unasked(text_file, header):
    path = text_file(f"{header}\n{rows()}")
    with pytest.raises(InputError, match=r'horizontal position.*columns="x=1".*columns="x="'):
        read_track(path)
    assert_is_the_throw(read_track(path, columns="x=1"))
    assert read_track(path, columns="x=").height_only


@pytest.mark.parametrize(
    ("heading", "cell"), [("error (m)", "{x}"), ("radius (m)", "0.02"), ("v (m/s)", "{x}")]
)
def test_other_columns_beside_a_height_are_passed_over(text_file, heading, cell):
    track = read_track(text_file(f"t,y,{heading}\n" + rows("{t},{y}," + cell)))
    assert_allclose(track.position, THROW[:, 1:] * (0, 1))


@pytest.mark.parametrize(
    ("header", "metres"),
    [
        ('"Time (s)","Distance (cm)","Velocity (cm/s)"', 0.01),
        ("t (s),s (m),v (m/s)", 1),
        ("time,displacement/mm,speed", 0.001),
        ("t,distance,error", 1),
    ],
)
def test_a_lone_length_is_the_one_coordinate(text_file, header, metres):
    track = read_track(text_file(f"{header}\n0,1,7\n1,2,8\n2,4,9\n"))
    assert track.height_only
    assert track.position[:, 1] / metres == pytest.approx([1, 2, 4])
