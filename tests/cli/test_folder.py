import errno
import os
import signal
from itertools import count
from pathlib import Path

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


def test_an_interrupted_run_changes_nothing(tmp_path):
    write(tmp_path, "first")
    for folder in (tmp_path, tmp_path / "new" / "deep"):
        with pytest.raises(KeyboardInterrupt):
            write(folder, "second", meanwhile=lambda: signal.raise_signal(signal.SIGINT))
    assert contents(tmp_path) == {"a.csv": "first", "b.png": "first"}


def before_each_rename(monkeypatch, action):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (action(*paths), rename(*paths))[1])


def hold_open(monkeypatch, held):
    """As Windows has it, the file can be read, and neither renamed nor replaced."""

    def deny(*paths):
        if held in paths:
            raise PermissionError(errno.EACCES, "Access is denied")

    before_each_rename(monkeypatch, deny)


@pytest.mark.parametrize("name", [*NAMES, LEDGER])
def test_a_file_opened_during_the_run_is_named_and_nothing_changes(tmp_path, monkeypatch, name):
    write(tmp_path, "first")
    with pytest.raises(InputError, match=f"{name}: Access is denied. Close any program"):
        write(tmp_path, "second", meanwhile=lambda: hold_open(monkeypatch, tmp_path / name))
    assert contents(tmp_path) == dict.fromkeys(NAMES, "first")
    monkeypatch.undo()
    write(tmp_path, "third")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "third")


def test_a_file_that_is_already_open_is_refused_before_any_work(tmp_path, monkeypatch):
    write(tmp_path, "first")
    hold_open(monkeypatch, tmp_path / "b.png")
    with pytest.raises(InputError, match="Close any program"):
        write(tmp_path, "second", meanwhile=lambda: pytest.fail("the work began"))


@pytest.mark.parametrize("failing", range(6))
def test_whichever_move_fails_the_runs_are_never_mixed(tmp_path, monkeypatch, failing):
    def fail_once(source, target):
        assert len({path.read_text() for path in tmp_path.glob("[ab].*")}) <= 1
        if source != target and next(moves) == failing:
            raise OSError(errno.EIO, "Input/output error")

    write(tmp_path, "first")
    moves = count()
    before_each_rename(monkeypatch, fail_once)
    with pytest.raises(InputError, match="Input/output error"):
        write(tmp_path, "second")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "first")
    write(tmp_path, "third")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "third")


def test_ctrl_c_waits_until_the_files_have_moved(tmp_path, monkeypatch):
    before_each_rename(monkeypatch, lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "first")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "first")


def test_files_are_staged_in_an_ordinary_folder_since_on_windows_they_inherit_from_it(tmp_path):
    (tmp_path / "plain").mkdir()
    with output_folder(tmp_path, []) as staging:
        assert staging.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    write(tmp_path, "first")
    (tmp_path / "a.csv").chmod(0o660)
    write(tmp_path, "second")
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o660
