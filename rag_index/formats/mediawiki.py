"""A page as MediaWiki renders it, less its navigation."""

from rag_index.formats import html
from rag_index.formats.content import Content

_FURNITURE = ("toc", "mw-editsection", "navbox", "noprint", "mw-cite-backlink", "reference")


def read(data: bytes) -> Content:
    page = html.parse("<body>" + data.decode())
    for name in _FURNITURE:
        html.drop(page.find_class(name))
    for headline in page.find_class("mw-headline"):
        # A heading that is not ASCII also has an empty span with an id in a legacy encoding.
        if (heading := headline.getparent()) is not None:
            heading.set("id", headline.get("id", ""))
    return Content(html.outline_of(page).content().blocks)
