"""Word, OpenDocument and RTF files are read as their readers see them."""

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from hypothesis import given
from hypothesis import strategies as st

from rag_index import formats
from rag_index.formats.numbering import Count, Level
from tests.formats.files import copies, needs_office, package, resaved, saved, texts

NAMESPACES = nsdecls("w", "r", "w14")
FORM = "https://forms.corp.example/new?kind=trip"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result="", data="", properties=""):
    def part(inner):
        return f"<w:r><w:rPr>{properties}</w:rPr>{inner}</w:r>"

    begin = part(f'<w:fldChar w:fldCharType="begin">{data}</w:fldChar>')
    code = part(f'<w:instrText xml:space="preserve"> {code} </w:instrText>')
    shown = part('<w:fldChar w:fldCharType="separate"/>') + result if result else ""
    return begin + code + shown + part('<w:fldChar w:fldCharType="end"/>')


def tick_box(ticked, properties=""):
    state = f'<w:sizeAuto/><w:default w:val="0"/><w:checked w:val="{ticked}"/>'
    data = f'<w:ffData><w:name w:val="Box{ticked}"/><w:checkBox>{state}</w:checkBox></w:ffData>'
    return field("FORMCHECKBOX", data=data, properties=properties)


def add(document, *runs, properties=""):
    markup = f"<w:p {NAMESPACES}><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"
    document.element.body.sectPr.addprevious(parse_xml(markup))


def numbered(level, number=90):
    return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'


def define_list(document, *levels, number=90):
    """A level is its format, its text and any further markup."""
    markup = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{"".join(more)}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text, *more) in enumerate(levels)
    )
    abstract = f'<w:abstractNum {NAMESPACES} w:abstractNumId="{number}">{markup}</w:abstractNum>'
    document.part.numbering_part.element.insert(0, parse_xml(abstract))
    use_list(document, number, number)


def use_list(document, number, abstract, overrides=""):
    inner = f'<w:abstractNumId w:val="{abstract}"/>{overrides}'
    markup = f'<w:num {NAMESPACES} w:numId="{number}">{inner}</w:num>'
    document.part.numbering_part.element.append(parse_xml(markup))


def revised_policy():
    document = docx.Document()
    styles = document.styles
    styles.add_style("Internal", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).base_style = styles["Internal"]
    styles.add_style("Repealed", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    define_list(document, ("decimal", "%1."), ("decimal", "%1.%2."), ("lowerLetter", "%3)"))
    link = document.part.relate_to(FORM, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)

    add(document, run("Discounts are these."), properties=numbered(0))
    add(document, run("Offer 5%."), run(" Floor 22%.", "<w:vanish/>"), properties=numbered(1))
    add(document, run("Gifts are free.", "<w:strike/>"), properties=numbered(1))
    add(document, run("Wait "), run("21", "<w:dstrike/>"), run("10 days."), properties=numbered(1))
    add(document, run("For partners."), properties=numbered(2))
    add(document, run("Ask Sales."), run(" Or Ivan.", '<w:rStyle w:val="Secret"/>'))
    add(document, run("Lunch is paid."), properties='<w:pStyle w:val="Repealed"/>')
    add(document, run("Taxis are paid."), run(" Always.", '<w:color w:val="FFFFFF"/>'))
    add(document, run("Forms are these."), properties=numbered(0))
    label = f'<w:hyperlink r:id="{link}">{run("по ")}{run("ссылке", "<w:i/>")}</w:hyperlink>'
    add(document, run("Заявка "), label, run("."), properties=numbered(1))
    add(document, run("Use the "), field(f'HYPERLINK "{FORM}"', run("trip form")), run("."))
    document.add_paragraph("Keep receipts.").runs[0].font.strike = False
    document.add_comment(document.paragraphs[-1].runs, "Nobody checks them.")
    return saved(document)


REVISED_POLICY = [
    "1. Discounts are these.",
    "1.1. Offer 5%.",
    "1.3. Wait 10 days.",
    "a) For partners.",
    "Ask Sales.",
    "Taxis are paid.",
    "2. Forms are these.",
    f"2.1. Заявка по ссылке ({FORM}).",
    "Use the trip form.",
    "Keep receipts.",
]


@pytest.mark.parametrize("suffix", copies("writer", ".docx", ".odt", ".rtf", ".doc"))
def test_a_revised_policy_reads_as_it_looks_however_it_is_saved(suffix, tmp_path_factory):
    data = resaved(revised_policy(), ".docx", suffix, tmp_path_factory)
    assert texts(suffix, data) == REVISED_POLICY


@needs_office()
def test_a_revised_policy_printed_as_pdf_has_only_the_number_of_its_struck_clause(tmp_path_factory):
    printed = " ".join(texts(".pdf", resaved(revised_policy(), ".docx", ".pdf", tmp_path_factory)))
    expected = " ".join(REVISED_POLICY).replace("1.3.", "1.2. 1.3.")
    address = f" ({FORM})"  # Not every LibreOffice exports links.
    assert printed.replace(address, "") == expected.replace(address, "")


@pytest.mark.parametrize("suffix", copies("writer", ".docx", ".odt", ".doc"))
def test_a_form_shows_its_fields_and_ticks_however_it_is_saved(suffix, tmp_path_factory):
    document = docx.Document()
    author = f'<w:fldSimple w:instr=" DOCPROPERTY Signer ">{run("the director")}</w:fldSimple>'
    add(document, run("Signed by "), author, run("."))
    add(document, run("Dental: "), tick_box(0), run(" yes "), tick_box(1), run(" no."))
    entries = '<w:result w:val="1"/><w:listEntry w:val="Omsk"/><w:listEntry w:val="Tver"/>'
    choice = field("FORMDROPDOWN", data=f"<w:ffData><w:ddList>{entries}</w:ddList></w:ffData>")
    add(document, run("Office: "), choice, run("."))
    assert texts(suffix, resaved(saved(document), ".docx", suffix, tmp_path_factory)) == [
        "Signed by the director.",
        "Dental: ☐ yes ☒ no.",
        "Office: Tver.",
    ]


CONTROL = (
    '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
    "<w:sdtContent>{}</w:sdtContent></w:sdt>"
)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (CONTROL.format(run("☒")), "A ☒"),
        (CONTROL.format(run("☒", "<w:vanish/>")), "A"),
        (tick_box(1, "<w:vanish/>"), "A"),
        (run("\uf0fe", '<w:rFonts w:ascii="Wingdings"/>'), "A ☑"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>', "A ☐"),
        (run("b", '<w:vanish w:val="0"/>'), "A b"),
        (run("b", '<w:color w:val="FFFFFF"/><w:highlight w:val="black"/>'), "A b"),
        (field(f'HYPERLINK "{FORM}" \\l "top" \\o "Tip"', run("here")), f"A here ({FORM}#top)"),
        (f"<w:fldSimple w:instr='HYPERLINK {FORM}'>{run('тут')}</w:fldSimple>", f"A тут ({FORM})"),
        (field(f'HYPERLINK "{FORM}"', run("here", "<w:vanish/>")), "A"),
    ],
)
def test_a_part_of_a_word_paragraph_is_read_as_it_is_shown(markup, shown):
    document = docx.Document()
    add(document, run("A "), markup)
    assert texts(".docx", saved(document)) == [shown]


def test_a_run_may_undo_what_its_style_hides():
    document = docx.Document()
    document.styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    paragraph = document.add_paragraph("Hidden. ", "Note")
    paragraph.add_run("Shown.").font.hidden = False
    assert texts(".docx", saved(document)) == ["Shown."]


@pytest.mark.parametrize("suffix", copies("writer", ".docx", ".odt", ".rtf", ".pdf"))
def test_white_text_on_a_dark_cell_is_seen(suffix, tmp_path_factory):
    document = docx.Document()
    table = document.add_table(2, 2, "Table Grid")
    for at, (cell, text) in enumerate(
        zip(table._cells, ["City", "Rate", "Omsk", "7"], strict=True)
    ):
        font = cell.paragraphs[0].add_run(text).font
        if at < 2:
            font.color.rgb = RGBColor(255, 255, 255)
            shade = f'<w:shd {NAMESPACES} w:val="clear" w:fill="1F3864"/>'
            cell._tc.get_or_add_tcPr().append(parse_xml(shade))
    data = resaved(saved(document), ".docx", suffix, tmp_path_factory)
    assert texts(suffix, data) == ["City: Omsk; Rate: 7"]


@pytest.mark.parametrize("suffix", copies("writer", ".docx", ".odt", ".rtf"))
def test_headings_are_numbered_through_their_styles(suffix, tmp_path_factory):
    document = docx.Document()
    links = [f'<w:pStyle w:val="Heading{level}"/>' for level in (1, 2)]
    define_list(document, ("upperRoman", "Раздел %1.", links[0]), ("decimal", "%1.%2", links[1]))
    for level in (0, 1):
        numbering = parse_xml(numbered(level).replace(">", f" {NAMESPACES}>", 1))
        document.styles[f"Heading {level + 1}"].element.pPr.append(numbering)
    for text, level in [("Общее", 1), ("Цели", 2), ("Сроки", 1), ("Отпуск", 2), ("Учёба", 2)]:
        document.add_heading(text, level)
    assert texts(suffix, resaved(saved(document), ".docx", suffix, tmp_path_factory)) == [
        "Раздел I. Общее",
        "I.1 Цели",
        "Раздел II. Сроки",
        "II.1 Отпуск",
        "II.2 Учёба",
    ]


@pytest.mark.parametrize("suffix", copies("writer", ".docx", ".odt"))
def test_a_list_restarts_or_goes_on_as_its_author_chose(suffix, tmp_path_factory):
    document = docx.Document()
    define_list(document, ("decimal", "%1."), ("russianLower", "%2)"), ("bullet", "•"))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    use_list(document, 91, 90, restart)
    for level, number in [(0, 90), (1, 90), (2, 90), (1, 90), (0, 0), (0, 90), (0, 91), (0, 91)]:
        add(document, run("x"), properties=numbered(level, number))
    data = resaved(saved(document), ".docx", suffix, tmp_path_factory)
    assert texts(suffix, data) == ["1. x", "а) x", "x", "б) x", "x", "2. x", "7. x", "8. x"]


def test_a_clause_deleted_with_changes_tracked_has_no_number():
    document = docx.Document()
    define_list(document, ("decimal", "%1."))
    gone = '<w:del w:id="1"><w:r><w:delText>Old</w:delText></w:r></w:del>'
    add(document, gone, properties=numbered(0) + '<w:rPr><w:del w:id="2"/></w:rPr>')
    add(document, run("New"), properties=numbered(0))
    assert texts(".docx", saved(document)) == ["1. New"]


@pytest.mark.parametrize(
    ("lines", "style"),
    [
        (["Положение\nо командировках"], "Title"),
        (["Положение", "о командировках"], "Title"),
        (["ПОЛОЖЕНИЕ", "О КОМАНДИРОВКАХ"], None),
    ],
)
def test_a_title_of_two_lines_is_one_title(lines, style):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(style=style).add_run(line).bold = True
    document.add_paragraph("Суточные платят вперёд.")
    assert formats.read(".docx", saved(document)).title.lower() == "положение о командировках"


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (r"a {\v b {\v0 c} d} e", "a c e"),
        (r"a \strike b \plain c", "a c"),
        (r"a {\striked1 \u1073?\'e1\tab\~}{\striked0 c}", "a c"),
        (r"a {\deleted b}{\revised c}", "a c"),
        (r"{\stylesheet{\*\cs7\v Note;}{\*\cs8\sbasedon7 Aside;}}a {\cs8 b}c", "a c"),
        (r"{\pntext 4.2.\tab}{\*\pn\pndec}a", "4.2. a"),
        (r"{\listtext 1.\tab}{\strike a}\par{\listtext 2.\tab}b", "2. b"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}} a", "☒ a"),
        (r"{\field{\*\fldinst{\*\formfield{\fftype1\ffres25\ffdefres0}}}{\fldrslt}} a", "☐ a"),
        (r"{\field{\*\fldinst{\*\formfield{\fftype2\ffres1{\*\ffl a}{\*\ffl b}}}}}", "b"),
        (r"{\fonttbl{\f3\fcharset2 Wingdings;}}{\f3\u-3842\'fe} a", "☑ a"),
        (r"{\v a\par}{\pict\bin3 }\v}b", "b"),
        (r"\trowd\cellx9\cellx99 {\v a\cell}b\cell\row", "b"),
    ],
)
def test_rich_text_is_read_as_it_is_shown(markup, shown):
    assert texts(".rtf", r"{\rtf1\ansi " + markup + r"\par}") == [shown]


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ('<p>a <span style-name="Child">b</span></p>', ["a"]),
        ('<p style-name="Gone">a <span style-name="Back">b</span></p>', ["b"]),
        ('<p>a <hidden-text is-hidden="true">b</hidden-text></p>', ["a"]),
        ('<p>a</p><p><hidden-paragraph is-hidden="true"/>b</p>', ["a"]),
        ('<p>a</p><section display="condition" is-hidden="true"><p>b</p></section>', ["a"]),
        (
            '<table><table-row><table-cell number-columns-repeated="2"><p>a<span '
            'style-name="Child">b</span></p></table-cell></table-row></table>',
            ["a", "a"],
        ),
    ],
)
def test_opendocument_text_is_read_as_it_is_shown(body, shown):
    styles = (
        '<doc><styles><style name="Gone"><text-properties text-line-through-style="solid"/></style>'
        '<style name="Back"><text-properties text-line-through-style="none"/></style>'
        '<style name="Child" parent-style-name="Gone"/></styles></doc>'
    )
    parts = {"styles.xml": styles, "content.xml": f"<doc><body>{body}</body></doc>"}
    assert texts(".odt", package(parts)) == shown


@given(st.lists(st.integers(0, 2), max_size=40))
def test_clause_numbers_rise_and_each_is_as_deep_as_its_clause(depths):
    levels, count = {0: Level("%1"), 1: Level("%1.%2"), 2: Level("%1.%2.%3")}, Count()
    numbers = [tuple(map(int, count.next(levels, depth).split("."))) for depth in depths]
    assert numbers == sorted(set(numbers))
    assert [len(number) - 1 for number in numbers] == depths


@given(st.lists(st.tuples(st.sampled_from(["", "\\v", "\\strike", "\\b", "\\cf1"]), st.booleans())))
def test_of_any_nesting_of_rich_text_exactly_the_visible_words_are_read(groups):
    markup, opened, shown = r"{\rtf1 start ", [], ["start"]
    for at, (word, is_closed) in enumerate(groups):
        markup += f"{{{word} w{at} " + "}" * is_closed
        if not {"\\v", "\\strike"} & {*opened, word}:
            shown.append(f"w{at}")
        opened += [] if is_closed else [word]
    assert texts(".rtf", markup + "}" * (len(opened) + 1)) == [" ".join(shown)]
