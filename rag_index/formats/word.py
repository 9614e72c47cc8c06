"""Word documents, with their tables and footnotes."""

import io

import mammoth
from lxml.html import HtmlElement

from rag_index.formats import html
from rag_index.formats.content import Content, tidy

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1.title:fresh",
        "p[style-name^='toc '] => !",  # A table of contents repeats the headings.
        "p[style-name^='Contents '] => !",
        *(f"p[style-name='Заголовок {level}'] => h{level}:fresh" for level in range(1, 7)),
    ]
)


def read(data: bytes) -> Content:
    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    page = html.parse("<body>" + converted.value)
    _inline_notes(page)
    for ordered in page.iter("ol"):
        ordered.tag = "ul"  # Word computes the numbers of clauses; ours would differ from them.
    title = next((heading.text_content() for heading in page.find_class("title")), "")
    return html.outline_of(page, bold_headings=True).content(title)


def _inline_notes(page: HtmlElement) -> None:
    """A footnote often holds the exception to a rule, so it goes into the rule's passage."""
    notes = {note.get("id"): note for note in page.xpath("//li[contains(@id, 'note-')]")}
    html.drop(page.xpath("//a[contains(@href, 'note-ref-')]"))
    for reference in page.xpath("//a[contains(@id, 'note-ref-')]"):
        if (note := notes.get(reference.get("href", "").lstrip("#"))) is not None:
            reference.text = f" ({tidy(' '.join(part.text_content() for part in note))})"
    html.drop(notes.values())
