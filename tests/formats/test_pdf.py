"""A PDF is read as it looks on the screen."""

import io

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

from rag_index import formats
from tests.formats.files import needs_font, pdf, scan, texts

OLD, NEW = "Pay is 1500.", "Pay is 900."
FORM = "https://forms.corp.example/new"


def drawn(*steps, **options):
    """A page on which each step draws with settings of its own."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for step in steps:
        canvas.saveState()
        step(canvas)
        canvas.restoreState()
    canvas.save()
    return file.getvalue()


def line(text, y=700, x=50, colour="black", alpha=1, mode=0, font=("Helvetica", 12)):
    def draw(canvas):
        canvas.setFillColor(colour, alpha)
        words = canvas.beginText(x, y)
        words.setFont(*font)
        words.setTextRenderMode(mode)
        words.textOut(text)
        canvas.drawText(words)

    return draw


def box(colour, y=700, alpha=1):
    def draw(canvas):
        canvas.setFillColor(colour, alpha)
        canvas.rect(45, y - 4, 200, 17, stroke=0, fill=1)

    return draw


def picture(text):
    return lambda canvas: canvas.drawImage(ImageReader(scan(text)), 0, 0, 595, 842)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 10, 10)
    canvas.clipPath(path, stroke=0)
    canvas.drawString(50, 600, OLD)


def width(text):
    return stringWidth(text, "Helvetica", 12)


UNSEEN = {
    "not painted": [line(OLD, 600, mode=3)],
    "not painted, over other text": [line(OLD, mode=3)],
    "white": [line(OLD, 600, colour="white")],
    "transparent": [line(OLD, 600, alpha=0)],
    "black on black": [box("black", 600), line(OLD, 600)],
    "blacked out": [line(OLD, 600), box("black", 600)],
    "painted over and typed anew": [line(OLD), box("white")],
    "off the page": [line(OLD, x=900)],
    "cropped": [line(OLD, 100), lambda canvas: canvas.setCropBox((20, 300, 500, 800))],
    "clipped": [clipped],
    "tiny": [line(OLD, 600, font=("Helvetica", 0.5))],
}


@pytest.mark.parametrize("steps", UNSEEN.values(), ids=UNSEEN)
def test_text_that_cannot_be_seen_is_not_read(steps):
    assert texts(".pdf", drawn(*steps, line(NEW))) == [NEW]


SEEN = {
    "white on blue": [box("navy"), line(NEW, colour="white")],
    "pale": [line(NEW, colour="lightgrey")],
    "highlighted": [line(NEW), box("yellow", alpha=0.4)],
    "underlined": [line(NEW), lambda canvas: canvas.line(50, 698.5, 50 + width(NEW), 698.5)],
    "on a chart's grid line": [line(NEW), lambda canvas: canvas.line(10, 704, 500, 704)],
}


@pytest.mark.parametrize("steps", SEEN.values(), ids=SEEN)
def test_text_that_can_be_seen_is_read(steps):
    assert texts(".pdf", drawn(*steps)) == [NEW]


def test_a_page_that_is_turned_for_display_keeps_its_text():
    def turned(canvas):
        canvas.setPageRotation(90)
        canvas.rotate(90)
        line(NEW, -100)(canvas)
        line(OLD, -200, colour="white")(canvas)

    assert texts(".pdf", drawn(turned)) == [NEW]


@needs_font
@pytest.mark.parametrize("stamp", [[], [line("Signed.", 300)]])
@pytest.mark.parametrize("under", [False, True])
def test_the_recognised_text_of_a_scan_is_read(under, stamp, monkeypatch):
    monkeypatch.setenv("PATH", "")
    text = "Leave lasts twenty-eight days."
    layer = line(text, 730, 48, mode=0 if under else 3, font=("Helvetica", 20))
    steps = [layer, picture(text)] if under else [picture(text), layer]
    assert texts(".pdf", drawn(*steps, *stamp))[0] == text


@needs_font
def test_a_letterhead_makes_no_scan_of_a_page(monkeypatch):
    monkeypatch.setenv("PATH", "")
    steps = picture("Acme"), line(NEW, 500), line(OLD * 3, 400, mode=3)
    assert texts(".pdf", drawn(*steps)) == [NEW]


def strike(kind, left, right, y):
    def draw(canvas):
        if kind == "annotation":
            corners = [left, y + 10, right, y + 10, left, y - 3, right, y - 3]
            canvas.highlightAnnotation("", (left, y - 3, right, y + 10), corners, Color=(1, 0, 0))
        elif kind == "bar":
            canvas.rect(left, y + 3, right - left, 0.6, stroke=0, fill=1)
        else:
            for height in {"line": [3.5], "double": [2.5, 4.5]}[kind]:
                canvas.line(left, y + height, right, y + height)

    return draw


@pytest.mark.parametrize("kind", ["line", "double", "bar", "annotation"])
def test_struck_out_text_is_not_read(kind):
    steps = line("Wait 2110 days."), strike(kind, 50 + width("Wait "), 50 + width("Wait 21"), 700)
    data = drawn(*steps).replace(b"/Highlight", b"/StrikeOut")
    assert texts(".pdf", data) == ["Wait 10 days."]


def test_the_gaps_that_strikes_leave_make_no_table():
    gone = 50 + width("Ask "), 50 + width("Ask the whole board")
    lines = line("Ask the whole board your manager"), line("and the whole board then wait.", 686)
    data = drawn(*lines, strike("line", *gone, 700), strike("line", *gone, 686))
    assert texts(".pdf", data) == ["Ask your manager and then wait."]


def test_a_link_that_only_says_here_gives_its_address():
    left = 50 + width("The form is ")

    def link(canvas):
        canvas.linkURL(FORM, (left, 697, left + width("here"), 711))
        canvas.linkURL(FORM, (50 + width("The "), 697, 50 + width("The form"), 711))
        canvas.textAnnotation("Is it still there?", (300, 600, 320, 620))

    assert texts(".pdf", drawn(line("The form is here."), link)) == [f"The form is here ({FORM})."]


def test_a_filled_form_shows_its_values_beside_their_labels():
    def fields(canvas):
        form = canvas.acroForm
        form.textfield(value="Omsk", x=90, y=696, height=16)
        form.textfield(value="Secret", x=300, y=696, height=16, annotationFlags="hidden")
        form.checkbox(checked=True, x=50, y=598, size=12)
        form.checkbox(checked=False, x=110, y=598, size=12)

    data = drawn(line("Office:"), line("Dental", 600, 66), line("Gym", 600, 126), fields)
    assert " ".join(texts(".pdf", data)) == "Office: Omsk ☒ Dental ☐ Gym"


@needs_font
@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("travel-", "desk@corp.example", "travel-desk@corp.example"),
        ("https://corp.example/hand-", "book", "https://corp.example/hand-book"),
        ("part-", "time", "part-time"),
        ("e-", "mail", "e-mail"),
        ("hand-", "book", "handbook"),
        ("reim-", "bursement", "reimbursement"),
        ("pre-", "and post-sales", "pre- and post-sales"),
        ("из-", "за", "из-за"),
        ("онлайн-", "тренинг", "онлайн-тренинг"),
        ("коман-", "дировка", "командировка"),
        ("10-", "дневный", "10-дневный"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_if_it_is_real(end, start, word):
    assert texts(".pdf", pdf([(50, 700, f"See {end}"), (50, 686, start)])) == [f"See {word}"]
    assert texts(".txt", f"Now.\n\nSee {end}\n{start}")[1] == f"See {word}"


def test_an_address_that_wraps_in_a_cell_stays_whole():
    def table(canvas):
        rows = [["Team", "Mail", "Floor"], ["Trips", "travel-\ndesk@corp.example", "2"]]
        placed = Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
        placed.wrapOn(canvas, 400, 100)
        placed.drawOn(canvas, 50, 600)

    assert texts(".pdf", drawn(table)) == ["Team: Trips; Mail: travel-desk@corp.example; Floor: 2"]


@needs_font
@pytest.mark.parametrize(
    "lines",
    [
        [(50, 760, "Business Travel and Expense", 20), (50, 730, "Reimbursement Policy", 20)],
        [(50, 760, "Acme", 20), (50, 736, "Business Travel and Expense Policy", 20)],
        [(250, 760, "ПОЛОЖЕНИЕ", 18), (150, 735, "О СЛУЖЕБНЫХ КОМАНДИРОВКАХ", 14)],
    ],
)
def test_a_title_of_two_lines_is_one_title(lines):
    body = [(50, 690 - 13 * at, "Book every trip early, and keep the receipts.") for at in range(4)]
    title = " ".join(text for _, _, text, _ in lines)
    assert formats.read(".pdf", pdf(lines + body)).title == title
