import io

import docx
import pytest
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from rag_index import formats
from rag_index.formats import Limits, Unreadable
from tests.formats.files import (
    needs_font,
    needs_office,
    needs_tesseract,
    package,
    pdf,
    resaved,
    saved,
    scan,
    texts,
    unpacked,
)

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def policy():
    document = docx.Document()
    document.add_heading("Положение об отпусках", 0)
    document.add_heading("Сроки", 1)
    document.add_paragraph("Отпуск длится 28 дней.")
    table = document.add_table(2, 3)
    values = ["Стаж", "Дней", "Оплата", "5 лет", "31", "полная"]
    for cell, text in zip(table._cells, values, strict=True):
        cell.text = text
    document.add_paragraph()  # Word always ends a document with one.
    return saved(document)


POLICY = [
    "Положение об отпусках",
    "Сроки",
    "Отпуск длится 28 дней.",
    "Стаж: 5 лет; Дней: 31; Оплата: полная",
]


def with_footnote(data):
    parts = unpacked(data)
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = parts["word/document.xml"].decode()
    parts["word/document.xml"] = body.replace("дней.</w:t></w:r>", f"дней.</w:t></w:r>{mark}")
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Кроме стажёров</w:t></w:r></w:p></w:footnote>'
    parts["word/footnotes.xml"] = f"<w:footnotes {W}>{note}</w:footnotes>"
    return package(parts)


def test_a_word_document_has_its_title_headings_and_tables():
    content = formats.read(".docx", policy())
    assert content.title == POLICY[0]
    assert [block.text for block in content.blocks] == POLICY
    assert content.blocks[1].kind == "heading"


def test_a_footnote_stays_with_its_sentence():
    expected = [*POLICY[:2], "Отпуск длится 28 дней. (Кроме стажёров)", POLICY[3]]
    assert texts(".docx", with_footnote(policy())) == expected


def test_a_bold_line_is_a_heading_only_if_it_heads_something():
    document = docx.Document()
    for text, bold in [("УТВЕРЖДАЮ", True), ("Сроки", True), ("Две недели.", False)]:
        document.add_paragraph().add_run(text).bold = bold
    content = formats.read(".docx", saved(document))
    assert [block.kind for block in content.blocks] == ["paragraph", "heading", "paragraph"]
    assert not content.title


@needs_office()
def test_a_legacy_word_file_reads_like_a_modern_one(tmp_path_factory):
    assert texts(".doc", resaved(policy(), ".docx", ".doc", tmp_path_factory)) == POLICY


def test_without_libreoffice_a_legacy_file_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match="needs LibreOffice"):
        texts(".doc", bytes.fromhex("d0cf11e0") + bytes(1000))


def test_an_opendocument_text_has_notes_and_tables_but_no_comments():
    cells = "".join(f"<t:table-cell><t:p>{text}</t:p></t:table-cell>" for text in "abc")
    spanning = '<t:table-cell t:number-columns-spanned="2"><t:p>1</t:p></t:table-cell>'
    body = (
        '<t:h t:outline-level="1">Leave</t:h><t:p>28<t:s/>days<t:note><t:note-citation>1'
        "</t:note-citation><t:note-body><t:p>Not interns</t:p></t:note-body></t:note>"
        f"<t:annotation><t:p>too many?</t:p></t:annotation></t:p><t:table><t:table-row>{cells}"
        f"</t:table-row><t:table-row>{spanning}<t:covered-table-cell/><t:table-cell><t:p>2</t:p>"
        "</t:table-cell></t:table-row></t:table>"
    )
    data = package({"content.xml": f'<t:doc xmlns:t="urn:t"><t:body>{body}</t:body></t:doc>'})
    assert texts(".odt", data) == ["Leave", "28 days (Not interns)", "a, b: 1; c: 2"]


@pytest.mark.parametrize("word", [rb"\'c4\'ed\'e8", "Дни".encode("cp1251")])
@pytest.mark.parametrize("suffix", [".rtf", ".doc"])
def test_rich_text_is_read_in_its_code_page(word, suffix):
    assert texts(suffix, rb"{\rtf1\ansi\ansicpg1251 " + word + rb": 28.\par}") == ["Дни: 28."]


@needs_font
def test_a_russian_pdf_keeps_its_spaces_even_when_it_holds_none():
    words = {50: "Отпуск", 91: "сотрудника", 156: "длится", 197: "28", 214: "дней."}
    placed = [(x, 700, word, 10) for x, word in words.items()]
    [block] = formats.read(".pdf", pdf([], placed)).blocks
    assert (block.text, block.anchor) == ("Отпуск сотрудника длится 28 дней.", "page=2")


@pytest.mark.parametrize("drawn_across", [False, True])
def test_two_columns_are_read_one_after_the_other(drawn_across):
    left = ["Leave is granted to all of the em-", "ployees who have worked six months."]
    right = ["Trips are booked by the office and", "paid for from the travel budget."]
    lines = [
        (x, 700 - 14 * at, text) for x, c in ((50, left), (320, right)) for at, text in enumerate(c)
    ]
    lines.sort(key=lambda line: -line[1] if drawn_across else 0)
    assert texts(".pdf", pdf(lines)) == [
        "Leave is granted to all of the employees who have worked six months.",
        "Trips are booked by the office and paid for from the travel budget.",
    ]


@pytest.mark.parametrize("rules", ["GRID", "INNERGRID", None])
def test_neighbours_in_a_pdf_table_stay_apart_and_keep_their_header_on_every_page(rules):
    file = io.BytesIO()
    rows = [["City", "Days", "Rate"], *([f"Town {n}", "10", "500"] for n in range(60))]
    style = [(rules, (0, 0), (-1, -1), 0.5, "black")] if rules else []
    SimpleDocTemplate(file, pagesize=A4).build([Table(rows, style=style)])
    blocks = formats.read(".pdf", file.getvalue()).blocks
    assert [b.text for b in blocks] == [f"City: Town {n}; Days: 10; Rate: 500" for n in range(60)]
    assert blocks[-1].anchor == "page=2"


def test_running_heads_are_dropped_and_large_type_is_the_title():
    def page(number, *lines):
        return [(50, 820, "Acme internal"), *lines, (290, 20, f"Page {number} of 3")]

    first = page(1, (50, 740, "Travel policy", 20), (50, 700, "Book trips early."))
    content = formats.read(".pdf", pdf(first, page(2, (50, 700, "Keep receipts.")), page(3)))
    assert content.title == "Travel policy"
    assert [block.text for block in content.blocks][1:] == ["Book trips early.", "Keep receipts."]


@needs_font
@needs_tesseract
def test_a_scanned_page_is_read_beside_a_text_page():
    content = formats.read(".pdf", pdf([(50, 700, "Typed text.")], scan("Отпуск длится 28 дней.")))
    assert [(block.text, block.anchor) for block in content.blocks] == [
        ("Typed text.", "page=1"),
        ("Отпуск длится 28 дней.", "page=2"),
    ]
    assert not content.unread


@needs_font
def test_without_ocr_a_scan_is_never_taken_for_an_empty_document(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match="pages 1-2: a scan, and Tesseract is not installed"):
        formats.read(".pdf", pdf(scan("a"), scan("b")))


@pytest.mark.parametrize(
    ("suffix", "data", "cause"),
    [
        (".pdf", pdf([(50, 700, "secret")], encrypt="password"), "encrypted"),
        (".xlsx", bytes.fromhex("d0cf11e0") + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (".odt", package({"META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
        (".pdf", b"%PDF-1.7 and no more", "corrupt"),
        (".docx", policy()[:2000], "corrupt"),
        (".docx", package({"word/document.xml": bytes(3 << 20)}), "unpacks to more than"),
        (".txt", b"a" * (2 << 20), "larger than the limit of 1 MB"),
        (".txt", bytes(range(256)) * 4, "not text"),
        (".docx", saved(docx.Document()), "holds no text"),
        (".epub", b"book", "not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(suffix, data, cause):
    with pytest.raises(Unreadable, match=cause):
        formats.read(suffix, data, Limits(file_mb=1, unpacked_mb=2))


def test_opendocument_text_that_is_struck_out_hidden_or_raised_does_not_join_the_rest():
    looks = ['text-line-through-style="solid"', 'display="none"', 'text-position="super 58%"']
    styles = "".join(
        f'<style name="T{at}"><text-properties {look}/></style>' for at, look in enumerate(looks)
    )
    body = (
        '<p>Pay <span style-name="T0">5</span><span style-name="T1">7</span>10'
        '<span style-name="T2">2</span><note><note-body><p>Grade 1<tab/>200</p></note-body></note>'
        '</p><section display="none"><p>Old rule</p></section>'
    )
    xml = f"<doc><automatic-styles>{styles}</automatic-styles><body>{body}</body></doc>"
    assert texts(".odt", package({"content.xml": xml})) == ["Pay 10^2 (Grade 1 200)"]


def test_a_footnote_mark_in_a_pdf_is_no_digit_of_the_number_before_it():
    assert texts(".pdf", pdf([(50, 700, "Pay 10"), (84.3, 704, "2", 7)])) == ["Pay 10^2"]


def test_table_rows_near_the_edge_of_a_page_are_no_running_heads():
    def page(number):
        return [(50, 790 - 40 * at, f"Grade {number}{at} gets 500.") for at in range(3)]

    assert " ".join(texts(".pdf", pdf(page(1), page(2), page(3)))).count("Grade") == 9


def test_a_scan_is_not_hidden_by_a_stamp_in_the_form_of_a_table(monkeypatch):
    monkeypatch.setenv("PATH", "")
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.drawImage(ImageReader(Image.new("L", (60, 80), "gray")), 0, 0, 595, 842)
    stamp = Table([["Signed", "Anna"], ["Key", "17"]], style=[("GRID", (0, 0), (-1, -1), 1, "red")])
    stamp.wrapOn(canvas, 200, 100)
    stamp.drawOn(canvas, 300, 100)
    canvas.save()
    assert "page 1: a scan" in formats.read(".pdf", file.getvalue()).unread


def test_a_word_whose_letters_the_font_does_not_name_is_reported():
    data = pdf([(50, 700, "Ask the oQQce first.")], pageCompression=0).replace(b"oQQce", b"o\1\2ce")
    assert "page 1: some words" in formats.read(".pdf", data).unread
