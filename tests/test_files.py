import errno
import os
import re
import stat

import pytest

from tumble import InputError
from tumble._files import atomic_write


def write(path, text="new"):
    with atomic_write(path) as temporary:
        temporary.write_text(text)


def test_the_file_appears_only_when_it_is_complete(tmp_path):
    path = tmp_path / "a.txt"
    with atomic_write(str(path)) as temporary:
        temporary.write_text("new")
        assert (temporary.parent, temporary.suffix) == (tmp_path, ".txt")
        assert not path.exists()
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    def interrupted():
        with atomic_write(path) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_has_the_permissions_of_any_other(tmp_path):
    (tmp_path / "plain").write_text("")
    write(tmp_path / "atomic")
    assert (tmp_path / "atomic").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.skipif(os.name != "posix", reason="POSIX links and permissions")
def test_replacing_a_file_keeps_its_permissions_and_links_to_it(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write(link)
    assert link.is_symlink()
    assert real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_missing_folder_is_named_with_the_remedy(tmp_path):
    path = tmp_path / "missing" / "a.txt"
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*Create its folder"):
        write(path)


def test_a_file_that_another_program_holds_is_named_and_kept(tmp_path, monkeypatch):
    def deny(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    write(path := tmp_path / "a.csv", "old")
    monkeypatch.setattr("pathlib.Path.replace", deny)
    with pytest.raises(InputError, match=r"a\.csv: Access is denied\. Close any program"):
        write(path)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="Name a file"):
        write(tmp_path)


def test_what_is_not_a_path_is_refused():
    with pytest.raises(InputError, match="None is not a file's path"):
        write(None)
