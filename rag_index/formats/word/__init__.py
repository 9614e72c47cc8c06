"""Word documents. Their XML is first made to say what Word shows, and then Mammoth reads it."""

import io
import zipfile

import mammoth
from lxml import etree
from lxml.html import HtmlElement

from rag_index.formats import html
from rag_index.formats.content import Content, tidy
from rag_index.formats.packages import Element, Package, attributes
from rag_index.formats.word.clauses import write_numbers
from rag_index.formats.word.fields import show_fields
from rag_index.formats.word.styles import Styles
from rag_index.formats.word.visibility import clear_unseen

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
        _as_shown(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    page = html.parse("<body>" + converted.value)
    _inline_notes(page)
    for ordered in page.iter("ol"):
        ordered.tag = "ul"  # Their numbers are in their text already.
    title = html.joined_title(page)
    return html.outline_of(page, bold_headings=True).content(title)


def _as_shown(data: bytes) -> io.BytesIO:
    copy = io.BytesIO()
    with Package(data) as package, zipfile.ZipFile(copy, "w") as written:
        main = package.related("", "officeDocument", "word/document.xml")

        def part(kind: str) -> str:
            return package.related(main, kind, f"word/{kind}.xml")

        styles = Styles(package.xml(part("styles")))
        texts = filter(package.has, (main, part("footnotes"), part("endnotes")))
        roots = {package.stored_name(name): package.xml(name) for name in texts}
        body = roots[package.stored_name(main)]
        headers = [to.target for to in package.relationships(main).values() if to.kind == "header"]
        plain_paper = not any(map(_has_backdrop, (body, *map(package.xml, headers))))
        for root in roots.values():
            clear_unseen(root, styles, plain_paper=plain_paper)
            show_fields(root)
        write_numbers(body, package.xml(part("numbering")), styles)
        for name in package.namelist():
            if name in roots:
                written.writestr(name, etree.tostring(roots[name], encoding="utf-8"))
            elif name.endswith((".xml", ".rels")):
                written.writestr(name, package.read(name))
    return copy


def _has_backdrop(root: Element) -> bool:
    """A coloured page, or a shape that floats and so may be under any text."""
    colour = attributes(root.find("{*}background")).get("color", "ffffff")
    return colour.lower() != "ffffff" or next(root.iter("{*}anchor", "{*}pict"), None) is not None


def _inline_notes(page: HtmlElement) -> None:
    """A footnote often holds the exception to a rule, so it goes into the rule's passage."""
    notes = {note.get("id"): note for note in page.xpath("//li[contains(@id, 'note-')]")}
    html.drop(page.xpath("//a[contains(@href, 'note-ref-')]"))
    for reference in page.xpath("//a[contains(@id, 'note-ref-')]"):
        if (note := notes.get(reference.get("href", "").lstrip("#"))) is not None:
            html.spell_out(note)
            text = tidy(" ".join(part.text_content() for part in note))
            reference.text = text and f" ({text})"
    html.drop(notes.values())
