"""What cannot be read for sure is refused, with the place and the remedy."""

import pytest

from tumble import InputError
from tumble.lab.reading.tracks import read_track, read_tracks

BODY = "0,1,9\n1,2,8\n2,3,5\n"
CLEAN = "t,x,y\n" + BODY
REST = "4,5,1\n5,6,0\n6,7,0\n"

FAULTY_FILES = [
    ("", "is empty"),
    ("t,x,y\n", "no rows of numbers"),
    ("t,x,y\n0,1,9\n1,2,8\n", "row 2: .* has 2 complete samples"),
    ("run,t,y\n" + "".join(f"{n},{t},1\n" for n in "AB" for t in "012") + "Total,6,6\n", "'Total'"),
    ("t,x,y\n0,1,\n1,2,\n2,3,\n", "column 'y' is empty"),
    (BODY, 'row 1: there is no header.*columns="t,x,y".*fps=.*scale=.*y_down=True'),
    ("a,b,c\n" + BODY, r"\('a', 'b', 'c'\).*columns="),
    ("x,y\n1,9\n2,8\n3,5\n", "no time column. Pass fps="),
    ("t,x\n0,1\n1,2\n2,3\n", 'x as the one coordinate: columns="y=1"'),
    ("t,Distance (m),Up (m)\n" + BODY, "none of the columns"),
    ("t,Distance (m),up\n" + BODY, "none of the columns"),
    ("t (s),0,1,2\nx (m),1,2,3\ny (m),9,8,5\n", "run across the page.*Transpose"),
    ("frame,x,y\n" + BODY, "'frame' counts frames. Pass fps="),
    ("t,x (px),y (px)\n" + BODY, "in pixels. Pass scale=.*y_down=True"),
    ("t,pixelx,pixely\n" + BODY, "in pixels"),
    ("t,x (rods),y (rods)\n" + BODY, "'rods'.*scale="),
    ("t (days),x,y\n" + BODY, "'days'"),
    ("t,x (cm),y\n" + BODY, "do not state the same unit"),
    ("Units: cm\n" + CLEAN, "row 1: this row mentions 'cm'.*scale="),
    ("All positions in pixels\n\n" + CLEAN, "row 1: this row mentions 'pixels'"),
    ("t,x,y,z\n0,1,2,3\n", "which is up"),
    ("start time,end time,y\n" + BODY, "could each be the time"),
    ("t,x1,x2,y3\n0,1,2,3\n", "do not pair up"),
    (CLEAN + "3,4,l.5\n", "row 5: 'l.5' in column 'y' is not a number"),
    (CLEAN + "3,inf,1\n", "row 5: 'inf'"),
    (CLEAN + "3,1e999,1\n", "row 5: .* not finite"),
    (CLEAN + "3,4,#DIV/0!\n", "row 5: '#DIV/0!'"),
    (CLEAN + "#REF!,4,1\n", "row 5: '#REF!'"),
    (CLEAN + "3,4,1 cm\n", "row 5: .* unit in the header"),
    (CLEAN + "Mean,2,7\n" + REST, "row 5: 'Mean'"),
    (CLEAN + REST + "18,27,23\n", "row 8: this row sums up"),
    (CLEAN + "\nout,of,view\n" + REST, "row 6: none of the columns"),
    (CLEAN + "\nt,x,y\n0,1,9\n", "row 7: .* has 1 complete sample"),
    ("Units: furlongs\n" + CLEAN, "row 1: this row mentions 'furlongs'"),
    ("t,x,y\ns,rods,rods\n" + BODY, "'rods'"),
    ("Times in ms\n" + CLEAN, "row 1: this row mentions 'ms'"),
    ("Time,Position (rods),\n,x,y\n" + BODY, "'rods'"),
    (CLEAN + "lost,lost,lost\n" + REST, "row 5: 'lost'"),
    (CLEAN + "lost,lost,lost\n", "row 5: 'lost'"),
    (CLEAN + "out,of,view\n" + REST, "row 5: none of the columns"),
    (CLEAN + "bounce\n" + REST, "row 5: 'bounce' stands among the numbers"),
    (CLEAN + "3,4,1,5\n", "row 5: 4 cells, where the header has 3.*decimal"),
    (CLEAN + '3,4,"1\n' + REST, "row 5: .*stray quote"),
    ("t,x,y\nstart,1,9\n" + REST, "row 2: 'start'"),
    ("t,y\nstart,9\n\n4,1\n5,0\n6,0\n", "row 2: 'start'"),
    ("t x y v\n0 1 9 1\n1 8 1\n2 3 5 1\n3 4 1 1\n", "row 3: .*write nan"),
]


@pytest.mark.parametrize(("text", "message"), FAULTY_FILES)
def test_faulty_file(text_file, text, message):
    with pytest.raises(InputError, match=rf"throw\.csv.*{message}"):
        read_tracks(text_file(text))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"fps": 0}, "fps is 0"),
        (CLEAN, {"scale": -1}, "scale is -1"),
        (CLEAN, {"y_down": "no"}, "y_down is 'no'"),
        (CLEAN, {"decimal": ";"}, "decimal is ';'"),
        (CLEAN, {"columns": 3}, "columns is 3"),
        (CLEAN, {"columns": "t,x"}, "with no y"),
        (CLEAN, {"columns": "t,y,y"}, "y twice"),
        (CLEAN, {"columns": "t,x,q"}, "'q'"),
        (CLEAN, {"columns": "t,y,x"}, "puts y in column 'x'"),
        (CLEAN, {"columns": {"y": 3}}, "from 0 to 2"),
        (CLEAN, {"columns": {"x": 1, "y": "x"}}, "a column twice"),
        (CLEAN, {"columns": {"y": "yy"}}, "Did you mean 'y'"),
        ("t,y,y\n" + BODY, {"columns": {"y": "y"}}, "all called 'y'"),
        (BODY, {"columns": {"y": "y"}}, "no header"),
        ("2,5\n2,0\n0,5\n", {"columns": "y", "fps": 1}, 'has 2 columns.*decimal=","'),
        ("t (s),x,y\n" + BODY, {"fps": 30}, "1 samples a second, but fps=30"),
        ("t,x (cm),y (m)\n" + BODY, {"scale": 2}, "cannot serve both"),
        ("x,y\n1,9\n\n2,8\n3,5\n", {"fps": 30}, "row 3: .* whether a frame was lost"),
    ],
)
def test_options_that_do_not_fit(text_file, text, options, message):
    with pytest.raises(InputError, match=message):
        read_track(text_file(text), **options)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook.*Export the table"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Export the table"),
        ("a.trk", b'<?xml version="1.0"?>\n<a>1 2</a>', "Export the table"),
        ("a.txt", CLEAN.encode("utf-16-le"), "in UTF-8"),
        ("a.mp4", bytes(range(256)) * 4, "is not text"),
    ],
)
def test_other_kinds_of_file(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_track(tmp_path / name)


@pytest.mark.parametrize(
    "header",
    [
        *("t,y/rods", "t,y in rods", 't,"y, rods"', "t,y/10⁻³ m", "t,y_zoll", "t,y/Å"),
        *("t,y/Âµm", "t,y_Âµm", "t,y_?m", "t,y \ufffdm", "t,y/ñì", "t,y 厘米"),
        *("t/h,y", "t_days,y", "Zeit in Stunden,y", "t_ìs,y", "t,y\x81icm\x81j"),
    ],
)
def test_a_unit_that_is_not_understood_is_never_si(text_file, header):
    with pytest.raises(InputError, match=r"row 1: .* is in .* not a known"):
        read_track(text_file(f"{header}\n0,9\n1,8\n2,5\n"))


def test_a_wrong_path(text_file):
    folder = text_file(CLEAN).parent
    with pytest.raises(InputError, match=r"Did you mean 'throw\.csv'"):
        read_track(folder / "trow.csv")
    with pytest.raises(InputError, match="cannot be read"):
        read_track(folder)
