import signal

import pytest

from tumble import InputError
from tumble.cli.folder import LEDGER, output_folder

NAMES = ("a.csv", "b.png")


def write(folder, text, meanwhile=lambda: None):
    with output_folder(folder, NAMES) as staging:
        for name in NAMES:
            (staging / name).write_text(text)
        meanwhile()


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != LEDGER}


def test_own_files_are_replaced_and_others_left(tmp_path):
    write(tmp_path, "first")
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "b.png").unlink()
    write(tmp_path, "second")
    assert contents(tmp_path) == {"a.csv": "second", "b.png": "second", "notes.txt": "mine"}


@pytest.mark.parametrize(
    ("ran_before", "name", "message"),
    [
        (False, "a.csv", "tumble did not write it"),
        (True, "a.csv", "has changed since"),
        (True, LEDGER, "is not tumble's list"),
    ],
)
def test_a_users_file_is_refused_before_any_work(tmp_path, ran_before, name, message):
    if ran_before:
        write(tmp_path, "ours")
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=message):
        write(tmp_path, "new", meanwhile=lambda: pytest.fail("the work began"))
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_saved_during_the_run_is_kept(tmp_path):
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path, "new", meanwhile=lambda: (tmp_path / "b.png").write_text("mine"))
    assert contents(tmp_path) == {"b.png": "mine"}


def test_a_link_is_not_replaced(tmp_path):
    (tmp_path / "a.csv").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path, "new")


@pytest.mark.parametrize("folder", ["file", "file/inside"])
def test_a_file_is_not_a_folder(tmp_path, folder):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--out"):
        write(tmp_path / folder, "new")


def test_a_killed_run_changes_nothing(tmp_path):
    write(tmp_path, "first")
    for folder in (tmp_path, tmp_path / "new" / "deep"):
        with pytest.raises(KeyboardInterrupt):
            write(folder, "second", meanwhile=lambda: signal.raise_signal(signal.SIGTERM))
    assert contents(tmp_path) == {"a.csv": "first", "b.png": "first"}
