"""Formats that LibreOffice converts to ones that we read."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from rag_index.formats.content import Content, Unreadable

_WORD_HEADER = b"\xec\xa5"
_SECTOR = 512
_PARTS = {"docx": "Writer", "pptx": "Impress", "xlsx": "Calc"}


def read_document(data: bytes) -> Content:
    from rag_index.formats import word

    if _is_encrypted_word(data):
        raise Unreadable("encrypted: save a copy without a password")
    # Left to guess, LibreOffice would import a damaged file as a page of garbage.
    return word.read(converted(data, "docx", "--infilter=MS Word 97"))


def read_slides(data: bytes) -> Content:
    from rag_index.formats import slides

    return slides.read(converted(data, "pptx"))


def _is_encrypted_word(data: bytes) -> bool:
    """The Word stream starts on a sector, and has `fEncrypted` in its twelfth byte."""
    for at in range(_SECTOR, len(data) - 12, _SECTOR):
        if data.startswith(_WORD_HEADER, at):
            return bool(data[at + 11] & 1)
    return False


def converted(data: bytes, suffix: str, *options: str) -> bytes:
    if not (office := shutil.which("soffice")):
        raise Unreadable(f"needs LibreOffice, which is not installed: or save it as .{suffix}")
    # A profile of our own, or the file would be handed to an office that is already running.
    profile = Path(tempfile.gettempdir(), "rag-office-profile").as_uri()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_bytes(data)
        command = [office, f"-env:UserInstallation={profile}", "--headless", *options]
        subprocess.run([*command, "--convert-to", suffix, "file"], cwd=folder, capture_output=True)
        try:
            return Path(folder, f"file.{suffix}").read_bytes()
        except FileNotFoundError:
            cause = f"corrupt or encrypted, or LibreOffice {_PARTS[suffix]} is not installed"
            raise Unreadable(f"LibreOffice could not convert it: {cause}") from None
