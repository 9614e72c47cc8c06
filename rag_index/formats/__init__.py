"""Files to blocks of text. Each format has a module, imported when its first file is met."""

import importlib
import io
import shutil
import zipfile
from collections.abc import Callable

from rag_index.formats.content import Content, Limits, Unreadable

__all__ = ["REVISION", "Content", "Limits", "Unreadable", "abilities", "is_document", "read"]

REVISION = 6
"""Raise this when a reader improves, and every file is read again at the next sync."""

_READERS = {
    suffix: reader
    for reader, suffixes in {
        "markdown.read": ".md .markdown .mdx",
        "text.read": ".txt .rst .adoc",
        "html.read": ".html .htm .xhtml",
        "delimited.read": ".csv .tsv",
        "word.read": ".docx .docm",
        "opendocument.read": ".odt",
        "rtf.read": ".rtf",
        "slides.read": ".pptx .ppsx",
        "sheets.read": ".xlsx .xlsm .xlsb .xls .ods",
        "pdf.read": ".pdf",
        "ocr.read": ".tif .tiff",
        "legacy.read_document": ".doc",
        "legacy.read_slides": ".ppt .odp",
        "confluence.read": ".confluence",
        "mediawiki.read": ".mediawiki-html",
    }.items()
    for suffix in suffixes.split()
}
_TIMED = (".pdf", ".tif", ".tiff")
"""Their readers stop in time to deliver the pages that they have."""
_CONVERTED = (".doc", ".ppt", ".odp", ".xlsb")
_PROGRAMS = dict.fromkeys(_TIMED, "tesseract") | dict.fromkeys(_CONVERTED, "soffice")
_FOREIGN = frozenset(
    {".djvu", ".eml", ".epub", ".fb2", ".mht", ".msg", ".numbers", ".one", ".pages", ".xps"}
)
"""Documents that we cannot read. Unlike pictures and archives, they are worth a complaint."""

SELF_RESTRICTING = frozenset(
    suffix for suffix, reader in _READERS.items() if reader in ("markdown.read", "text.read")
)
"""Formats with front matter."""
_MAY_BE_BLANK = SELF_RESTRICTING | {".confluence", ".mediawiki-html", ".html", ".htm"}
"""Handbooks have stubs and redirects. An office file without text is more likely a picture."""

_OLE = bytes.fromhex("d0cf11e0")


def is_document(suffix: str) -> bool:
    return suffix in _READERS or suffix in _FOREIGN


def abilities() -> dict[str, object]:
    """By suffix, all but the file that decides what is read from it."""
    installed = {program: bool(shutil.which(program)) for program in set(_PROGRAMS.values())}
    return {suffix: (REVISION, installed.get(_PROGRAMS.get(suffix, ""))) for suffix in _READERS}


def read(suffix: str, data: bytes, limits: Limits | None = None) -> Content:
    """Read a file in this process, or raise `Unreadable`. Syncs go through `isolation.Reader`."""
    limits = limits or Limits()
    if suffix not in _READERS:
        raise Unreadable(f"the format {suffix} is not supported: export it as PDF or DOCX")
    limits.check_size(len(data))
    content = _parse(suffix, data, limits) if data else Content(())
    if not content.blocks and suffix not in _MAY_BE_BLANK:
        raise Unreadable(content.unread or "holds no text: if it is a scan, save it as PDF")
    return content


def _parse(suffix: str, data: bytes, limits: Limits) -> Content:
    module, function = _READERS[_true_suffix(suffix, data)].split(".")
    imported = importlib.import_module(f"{__name__}.{module}")
    reader: Callable[..., Content] = getattr(imported, function)
    try:
        _check_container(data, limits)
        return reader(data, limits.seconds * 0.8) if suffix in _TIMED else reader(data)
    except Unreadable:
        raise
    except MemoryError as error:
        raise Unreadable(f"needs more than the limit of {limits.memory_mb} MB of memory") from error
    except RecursionError as error:
        raise Unreadable("its markup is nested too deeply") from error
    except Exception as error:  # Parsers raise anything, and their messages may quote the text.
        raise Unreadable(f"corrupt, or not a {suffix} file ({type(error).__name__})") from error


def _true_suffix(suffix: str, data: bytes) -> str:
    """Many programs export RTF, HTML or a newer format under the name `.doc` or `.xls`."""
    if suffix not in (".doc", ".docx", ".rtf", ".xls"):
        return suffix
    if data.startswith(b"{\\rtf"):
        return ".rtf"
    if b"<html" in data[:1024].lower() or b"<table" in data[:256].lower():
        return ".html"
    if suffix != ".xls" and data.startswith((b"PK", _OLE)):
        return ".docx" if data.startswith(b"PK") else ".doc"
    return suffix


def _check_container(data: bytes, limits: Limits) -> None:
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("encrypted: save a copy without a password")
    if not data.startswith(b"PK\3\4"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(part.file_size for part in package.infolist()) > limits.unpacked_mb << 20:
            raise Unreadable(f"unpacks to more than the limit of {limits.unpacked_mb} MB")
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise Unreadable("encrypted: save a copy without a password")
