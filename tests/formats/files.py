"""Office files, made as their programs make them."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from rag_index import formats

FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")

needs_font = pytest.mark.skipif(not FONT.exists(), reason="DejaVu Sans is not installed")
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="no Tesseract")


def needs_office(part="writer"):
    program = Path(shutil.which("soffice") or "soffice").resolve()
    installed = (program.parent / f"../share/registry/{part}.xcd").exists()
    return pytest.mark.skipif(not installed, reason=f"no LibreOffice {part.title()}")


def texts(suffix, data):
    data = data.encode() if isinstance(data, str) else data
    return [block.text for block in formats.read(suffix, data).blocks]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def resaved(data, suffix, new_suffix, tmp_path_factory):
    """The file as LibreOffice saves it in another format."""
    if suffix == new_suffix:
        return data
    folder = tmp_path_factory.mktemp("office")
    (folder / f"file{suffix}").write_bytes(data)
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", new_suffix[1:], f"file{suffix}"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / f"file{new_suffix}").read_bytes()


def copies(part, own, *others):
    """A test makes its file in its `own` format, and that `part` of LibreOffice saves the rest."""
    return [own, *(pytest.param(suffix, marks=needs_office(part)) for suffix in others)]


def package(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pdf(*pages, **options):
    """A page is a list of `(x, y, text)`, with an optional size; or a picture."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    if FONT.exists():
        pdfmetrics.registerFont(TTFont("Text", FONT))
    for page in pages:
        if isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 0, 595, 842)
        for x, y, text, *size in page if isinstance(page, list) else ():
            canvas.setFont("Helvetica" if text.isascii() else "Text", *size or [11])
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan(text):
    image = Image.new("L", (1240, 1754), "white")
    ImageDraw.Draw(image).text((100, 200), text, font=ImageFont.truetype(FONT, 36))
    return image
