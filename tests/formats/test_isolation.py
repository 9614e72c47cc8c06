import os

import pytest

from rag_index.formats import Limits, Unreadable
from rag_index.formats.isolation import Reader

LEGACY = bytes.fromhex("d0cf11e0") + bytes(1000)


@pytest.fixture
def office(tmp_path, monkeypatch):
    """Put a script in LibreOffice's place, to have a converter that misbehaves."""

    def install(script):
        (tmp_path / "soffice").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "soffice").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return install


def test_a_file_that_hangs_its_reader_is_named_and_the_next_is_read(office):
    office("sleep 600")
    with Reader(Limits(seconds=0.5)) as reader:
        with pytest.raises(Unreadable, match=r"limit of 0\.5 s"):
            reader.read(".doc", LEGACY)
        reader.limits = Limits()
        assert reader.read(".txt", b"Still here.").blocks[0].text == "Still here."


def test_a_file_that_kills_its_reader_is_named_and_the_next_is_read(office):
    office("kill -9 $PPID")
    with Reader() as reader:
        with pytest.raises(Unreadable, match="crashed its reader"):
            reader.read(".doc", LEGACY)
        assert reader.read(".txt", b"Still here.").blocks[0].text == "Still here."


def test_files_are_read_at_low_priority_and_without_our_secrets(office, tmp_path, monkeypatch):
    monkeypatch.setenv("CONFLUENCE_TOKEN", "hunter2")
    office(f"nice > {tmp_path}/nice; env > {tmp_path}/env")
    with Reader() as reader, pytest.raises(Unreadable, match="could not convert"):
        reader.read(".doc", LEGACY)
    assert int((tmp_path / "nice").read_text()) >= 10
    assert "hunter2" not in (tmp_path / "env").read_text()
