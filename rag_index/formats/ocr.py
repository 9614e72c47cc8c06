"""Scans, read by Tesseract."""

import functools
import io
import shutil
import subprocess
import time
from collections import defaultdict
from itertools import groupby

from PIL import Image, ImageSequence

from rag_index.formats.content import Content, Outline
from rag_index.formats.text import add_text

OUT_OF_TIME = "not reached within the time limit"

_LANGUAGES = ("rus", "eng")


class UnreadPage(Exception):
    """Its message is the cause."""


class UnreadPages:
    def __init__(self) -> None:
        self._by_cause: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, number: int, cause: str) -> None:
        self._by_cause[cause].append(number)

    def content(self, outline: Outline, title: str = "") -> Content:
        """What was read, with a note of the rest."""
        unread = "; ".join(f"{_named(pages)}: {cause}" for cause, pages in self._by_cause.items())
        return outline.content(title, unread)


def read(data: bytes, seconds: float) -> Content:
    """A TIFF file, as office scanners write it."""
    deadline = time.monotonic() + seconds
    outline, unread = Outline(), UnreadPages()
    for number, frame in enumerate(ImageSequence.Iterator(Image.open(io.BytesIO(data))), 1):
        outline.anchor = f"page={number}"
        try:
            add_text(outline, recognize(frame, deadline), titled=number == 1)
        except UnreadPage as error:
            unread.add(number, str(error))
    return unread.content(outline)


def require() -> tuple[str, str]:
    """The program and its languages."""
    if not (program := shutil.which("tesseract")):
        raise UnreadPage("a scan, and Tesseract is not installed")
    # With one language missing, a page in it would be read as nonsense in the other.
    if missing := [name for name in _LANGUAGES if name not in _languages(program)]:
        raise UnreadPage(f"a scan, and Tesseract lacks the language {' and '.join(missing)}")
    return program, "+".join(_LANGUAGES)


def recognize(image: Image.Image, deadline: float) -> str:
    program, languages = require()
    if (seconds := deadline - time.monotonic()) <= 0:
        raise UnreadPage(OUT_OF_TIME)
    picture = io.BytesIO()
    image.convert("L").save(picture, "PPM")
    # Mode 1 also turns a page that was scanned on its side.
    mode = "1" if "osd" in _languages(program) else "3"
    command = [program, "stdin", "stdout", "-l", languages, "--psm", mode]
    try:
        done = subprocess.run(
            command, input=picture.getvalue(), capture_output=True, timeout=seconds, check=True
        )
    except subprocess.TimeoutExpired:
        raise UnreadPage(OUT_OF_TIME) from None
    except subprocess.CalledProcessError:
        raise UnreadPage("a scan on which Tesseract failed") from None
    if not (text := done.stdout.decode().strip()):
        raise UnreadPage("a picture in which Tesseract found no text")
    return text


@functools.cache
def _languages(program: str) -> list[str]:
    return subprocess.run([program, "--list-langs"], capture_output=True, text=True).stdout.split()


def _named(pages: list[int]) -> str:
    """`pages 2, 5-9`."""
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {ranges}" if pages[1:] else f"page {ranges}"
