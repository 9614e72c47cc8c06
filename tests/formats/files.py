"""Office files, made as their programs make them."""

import io
import shutil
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
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice")


def texts(suffix, data):
    data = data.encode() if isinstance(data, str) else data
    return [block.text for block in formats.read(suffix, data).blocks]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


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
