from pathlib import Path

import pytest

from cascade_action.util.files import local_path, write_whole


@pytest.mark.parametrize(
    ("written", "meant"), [("state", "here/state"), ("~/state", "home/state"), ("~no one/state", "here/~no one/state")]
)
def test_a_path_is_read_as_a_shell_reads_it(tmp_path, monkeypatch, written, meant):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert local_path(written) == tmp_path / meant


def test_a_file_is_replaced_in_a_folder_made_for_it(tmp_path):
    path = tmp_path / "new" / "file"
    write_whole(path, b"first")
    write_whole(path, b"second")
    assert list(map(Path.read_bytes, path.parent.iterdir())) == [b"second"]


def test_a_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        write_whole(tmp_path / "folder", b"text")
    assert list(tmp_path.iterdir()) == [tmp_path / "folder"]
