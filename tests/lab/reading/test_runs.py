import pytest

import tumble as tb
from tumble import InputError
from tumble.lab.reading.tracks import read_track, read_tracks

FIRST, SECOND = "0,9\n1,8\n2,5\n", "0,7\n1,6\n2,3\n"
LATER = "50,7\n51,6\n52,3\n"
SIDE_BY_SIDE = "0,1,9,2,7\n1,1,8,2,6\n2,1,5,2,3\n"
TWO_RUNS = {
    "restart": (f"t,y\n{FIRST}{SECOND}", ["run 1", "run 2"]),
    "empty row": (f"t,y\n{FIRST}\n{SECOND}", ["run 1", "run 2"]),
    "long pause": (f"t,y\n{FIRST}\n{LATER}", ["run 1", "run 2"]),
    "header again": (f"t,y\n{FIRST}t,y\n{LATER}", ["run 1", "run 2"]),
    "titles": (f"light\nt,y\n{FIRST}\nheavy\nt,y\n{SECOND}", ["light", "heavy"]),
    "labels": (f"t,y\nlight\n{FIRST}heavy\n{SECOND}", ["light", "heavy"]),
    "numbered labels": (f"t,y\nRun 1\n{FIRST}Run 2\n3,7\n4,6\n5,3\n", ["Run 1", "Run 2"]),
    "run column": (
        '"Drop #";"Time (s)";"Height (m)"\n1;0;9\n1;1;8\n1;2;5\n2;3;7\n2;4;6\n2;5;3\n',
        ["Drop 1", "Drop 2"],
    ),
    "label once": ("trial,t,y\nA,0,9\n,1,8\n,2,5\nB,0,7\n,1,6\n,2,3\n", ["A", "B"]),
    "interleaved": (
        "t,y,particle\n0,9,0\n0,7,1\n1,8,0\n1,6,1\n2,5,0\n2,3,1\n",
        ["particle 0", "particle 1"],
    ),
    "names above": (f",mass_A,,mass_B,\nt,x,y,x,y\n{SIDE_BY_SIDE}", ["mass_A", "mass_B"]),
    "no names": (f"t,x,y,x,y\n{SIDE_BY_SIDE}", ["object 1", "object 2"]),
    "suffixes": (f"t,x_red,y_red,x_blue,y_blue\n{SIDE_BY_SIDE}", ["red", "blue"]),
    "letters": (f"t,a_x,a_y,b_x,b_y\n{SIDE_BY_SIDE}", ["a", "b"]),
    "only the second numbered": (f"t,x,y,x2,y2\n{SIDE_BY_SIDE}", ["y", "2"]),
    "logger pro text": (
        "".join(
            f"Vernier Format 2\nd.cmbl 1/2/2024 9:03:11 .\n{name}\nTime\tPosition\tVelocity\n"
            + "t\tx\tv\ns\tm\tm/s\n\n"
            + body.replace(",", "\t").replace("\n", "\t\n")
            for name, body in [("Run 1", FIRST), ("Latest", SECOND)]
        ),
        ["Run 1", "Latest"],
    ),
    "logger pro": (
        "Run 1: Time (s),Run 1: Y (m),Run 2: Time (s),Run 2: Y (m)\n0,9,5,7\n1,8,6,6\n2,5,7,3\n",
        ["Run 1", "Run 2"],
    ),
}


@pytest.mark.parametrize("layout", TWO_RUNS)
def test_runs_are_kept_apart(text_file, layout):
    text, names = TWO_RUNS[layout]
    path = text_file(text)
    tracks = read_tracks(path)
    assert [track.name for track in tracks] == names
    assert [track.position[:, 1].tolist() for track in tracks] == [[9, 8, 5], [7, 6, 3]]
    assert read_track(path, run=2).name == read_track(path, run=names[1].upper()).name == names[1]
    with pytest.raises(InputError, match=r"holds 2 runs\. Pass run=.*read_tracks"):
        read_track(path)


def test_neighbours_keep_their_own_times_and_lengths(text_file):
    short, long = read_tracks(text_file("t,y,t,y\n0,9,5,7\n1,8,6,6\n2,5,7,3\n,,8,1\n"))
    assert (short.time.tolist(), short.skipped) == ([0, 1, 2], 0)
    assert long.time.tolist() == [5, 6, 7, 8]


def test_each_stacked_table_has_its_own_columns_and_units(text_file):
    _, second = read_tracks(text_file(f"t,y\n{FIRST}y (cm),t\n700,0\n600,1\n300,2\n"))
    assert second.position[:, 1].tolist() == [7, 6, 3]


def test_a_sheet_for_each_object_and_one_fault_does_not_hide_the_rest(workbook):
    good = [["t", "y"], [0, 9], [1, 8], [2, 5]]
    assert [track.name for track in read_tracks(workbook(golf=good, ping=good))] == ["golf", "ping"]
    path = workbook(golf=[*good, ["oops", 1]], ping=good)
    assert read_track(path, run="ping").position[:, 1].tolist() == [9, 8, 5]
    with pytest.raises(InputError, match=r"lab\.xlsx, sheet 'golf', row 5: 'oops'"):
        read_tracks(path)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("0 1 2 3 0 5 6 7 8", "row 6: .* runs backwards, to 0 from 3 in row 5"),
        ("0 1 2 30 4 5 6 7", "row 6: .* runs backwards, to 4 from 30"),
        ("9 1 2 3 4 5 6", "row 3: .* runs backwards"),
        ("0 1 2 3 4 5 0", "row 8: .* runs backwards"),
        ("0 1 2 3 4 5 3 4 5 6", "row 8: .* runs backwards"),
        ("0 1 2 3 3 4 5 6", "row 6: .* repeats 3 in row 5"),
        ("6 5 4 3 2 1 0", "row 3: .* runs backwards"),
    ],
)
def test_a_slip_in_the_time_is_not_a_new_run(text_file, times, message):
    with pytest.raises(InputError, match=rf"throw\.csv, {message}"):
        read_tracks(text_file("t,y\n" + "".join(f"{t},1\n" for t in times.split())))


@pytest.mark.parametrize("run", [0, 3, "Drop 1"])
def test_a_run_that_is_not_there(text_file, run):
    with pytest.raises(InputError, match=r"has no run .*'run 1', 'run 2'.* from 1 to 2"):
        read_track(text_file(f"t,y\n{FIRST}{SECOND}"), run=run)


def test_numbered_columns_read_several_objects_from_a_file_with_no_header(tmp_path):
    (path := tmp_path / "pucks.csv").write_text("0;1;2;3;4\n1;5;6;7;8\n2;9;10;11;12\n")
    tracks = read_tracks(path, columns="t,x1,y1,y2,x2")
    found = {track.name: track.position[1].tolist() for track in tracks}
    assert found == {"pucks 1": [5, 6], "pucks 2": [8, 7]}


@pytest.mark.parametrize("separator", ["\t", ",", ", ", ";", "; ", " | "])
@pytest.mark.parametrize("name", ["cart {}", "{}00 g cart", "run {} b"])
def test_names_that_hold_spaces_and_numbers_do_not_split_a_row(text_file, separator, name):
    rows = [(name.format(n), i / 10, n + i, 0.5) for n in (1, 2) for i in range(4)]
    lines = [separator.join(map(str, row)) for row in [("object", "t", "x", "y"), *rows]]
    tracks = read_tracks(text_file("\n".join(lines)))
    assert [track.name for track in tracks] == [name.format(1), name.format(2)]
    assert tracks[1].position[:, 0].tolist() == [2, 3, 4, 5]


def test_the_table_of_a_recording_gives_a_track_for_each_body(tmp_path):
    world = tb.World()
    for x, name in enumerate(["disc", "hoop"]):
        world.add_circle((x, 0), 0.1, velocity=(0, x), name=name)
    run = world.run(0.1)
    run.to_csv(tmp_path / "recording.csv")
    tracks = read_tracks(tmp_path / "recording.csv")
    assert [track.name for track in tracks] == ["disc", "hoop"]
    for track in tracks:
        assert track.position == pytest.approx(run[track.name].position)
