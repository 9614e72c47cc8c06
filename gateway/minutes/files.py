"""Minutes as Markdown and as a Word document."""

import io
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gateway.minutes.document import Minutes

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+]|(?<=\d)[.)](?=\s|$)|:(?=//)|(?<=www)\.")


def markdown(minutes: Minutes) -> bytes:
    blocks = [f"# {_plain(minutes.title)}", *map(_plain, minutes.facts)]
    for section in minutes.sections:
        items = (
            f"- {_plain(entry.text)}" + (f" *({_plain(entry.details)})*" if entry.details else "")
            for entry in section.entries
        )
        blocks += [f"## {section.heading}", "\n".join(items)]
    return "\n\n".join([*blocks, f"*{minutes.caution}*\n"]).encode()


def word(minutes: Minutes) -> bytes:
    import docx  # It is slow to import, and seldom needed.

    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.language = minutes.title[:255], minutes.language
    properties.author = properties.comments = ""
    document.add_heading(minutes.title, 1)
    for fact in minutes.facts:
        document.add_paragraph(fact)
    for section in minutes.sections:
        document.add_heading(section.heading, 2)
        for entry in section.entries:
            item = document.add_paragraph(entry.text, "List Bullet")
            if entry.details:
                item.add_run(f" ({entry.details})", "Emphasis")
    document.add_paragraph().add_run(minutes.caution, "Subtle Emphasis")
    document.save(file := io.BytesIO())
    return file.getvalue()


def _plain(text: str) -> str:
    """What people said must not become a link, an image or a heading."""
    return _MARKUP.sub(r"\\\g<0>", text)


class Format(NamedTuple):
    name: str
    media_type: str
    write: Callable[[Minutes], bytes]


FORMATS: Mapping[str, Format] = {
    "docx": Format(
        "Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", word
    ),
    "md": Format("Markdown", "text/markdown", markdown),
}
"""By a file's extension."""
