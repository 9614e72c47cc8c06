"""Cells are read as their readers see them."""

import datetime as dt
import struct
import tracemalloc

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

from rag_index import formats
from rag_index.formats import Unreadable, content
from tests.formats.files import copies, needs_office, package, resaved, saved, texts

EVERY_FORMAT = pytest.mark.parametrize("suffix", copies("calc", ".xlsx", ".xls", ".ods"))
FORM = "https://forms.corp.example/new"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


@pytest.fixture
def read(suffix, tmp_path_factory):
    return lambda book: texts(suffix, resaved(saved(book), ".xlsx", suffix, tmp_path_factory))


@EVERY_FORMAT
def test_what_is_hidden_or_struck_out_is_not_read(read):
    revised = CellRichText(TextBlock(InlineFont(strike=True), "300 "), "450")
    restored = CellRichText("old ", TextBlock(InlineFont(strike=False), "new"))
    book, sheet = workbook(
        ["Item", "Cost", "Margin", "Price", "Note"],
        ["Desk", 310, 1, 540, "white"],
        ["Prototype", 1, 2, 3],
        ["Lunch", 1, 2, revised, "blanked"],
        ["Fax", 1, 2, 99, "gone"],
        ["Lamp", 1, 2, 45, restored],
    )
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[3].hidden = True
    sheet["E2"].font = Font(color="FFFFFF")
    sheet["E4"].number_format = ";;;"
    for cell in (*sheet[5], sheet["E6"]):
        cell.font = Font(strike=True)
    sheet["A1"].font, sheet["A1"].fill = Font(color="FFFFFF"), PatternFill("solid", "1F3864")
    sheet["A2"].comment = Comment("Too dear?", "Anna")
    book.create_sheet("Pay").append(["Anna", 100])
    book["Pay"].sheet_state = "hidden"
    assert read(book) == [
        "Item: Desk; Price: 540",
        "Item: Lunch; Price: 450",
        "Item: Lamp; Price: 45; Note: new",
    ]


@EVERY_FORMAT
def test_a_cell_is_read_as_it_is_displayed(read):
    cases = [
        (180, "[$£-809]#,##0.00", "£180.00"),
        (6000, '#,##0 "RUB"', "6,000 RUB"),
        (0.15, "0%", "15%"),
        (45209001, "000000000", "045209001"),
        (100 / 3, "0.00", "33.33"),
        (dt.timedelta(hours=40), "[h]:mm", "40:00"),
        (dt.date(2027, 3, 1), "dd.mm.yyyy", "01.03.2027"),
        (dt.time(9, 30), "hh:mm", "09:30"),
        (700.5, "General", "700.5"),
        ("007", "@", "007"),
    ]
    book, sheet = workbook(["Name", "Value"], *(["x", value] for value, _, _ in cases))
    for row, (_, code, _) in enumerate(cases, 2):
        sheet.cell(row, 2).number_format = code
    assert read(book) == [f"Name: x; Value: {shown}" for _, _, shown in cases]


@EVERY_FORMAT
def test_a_merged_cell_shows_in_its_visible_rows_and_a_link_gives_its_address(read):
    book, sheet = workbook(["Rate", "City", "Form"], [700, "Tver"], [None, "Omsk", "here"])
    sheet.append([None, "Perm", "Trip form"])
    sheet.merge_cells("A2:A4")
    sheet.row_dimensions[2].hidden = True
    sheet["C3"].hyperlink = sheet["C4"].hyperlink = FORM
    assert read(book) == [
        f"Rate: 700; City: Omsk; Form: here ({FORM})",
        "Rate: 700; City: Perm; Form: Trip form",
    ]


@needs_office("calc")
@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_link_made_by_a_formula_gives_its_address(suffix, tmp_path_factory):
    book, _ = workbook([f'=HYPERLINK("{FORM}","здесь")'])
    computed = resaved(saved(book), ".xlsx", ".ods", tmp_path_factory)
    assert texts(suffix, resaved(computed, ".ods", suffix, tmp_path_factory)) == [f"здесь ({FORM})"]


def test_a_russian_sheet_has_russian_months_and_no_comma_among_thousands():
    book, sheet = workbook(["Город", "Лимит", "Действует с"], ["Омск", 6000, dt.date(2027, 3, 1)])
    sheet["B2"].number_format, sheet["C2"].number_format = r"#,##0\ [$₽-419]", "d mmmm yyyy"
    assert texts(".xlsx", saved(book)) == ["Город: Омск; Лимит: 6 000 ₽; Действует с: 1 марта 2027"]


def test_dates_may_be_counted_from_1904():
    book, _ = workbook([dt.date(2027, 3, 1)])
    book.epoch = openpyxl.utils.datetime.MAC_EPOCH
    assert texts(".xlsx", saved(book)) == ["2027-03-01"]


def test_a_row_of_prices_is_no_header():
    book, sheet = workbook(["London", 180], ["Leeds", 90])
    sheet["B1"].number_format = sheet["B2"].number_format = "£0"
    assert texts(".xlsx", saved(book)) == ["London: £180", "Leeds: £90"]


def test_white_text_may_stand_on_the_fill_of_a_table_style():
    book, sheet = workbook(["City", "Rate"], ["Omsk", 7])
    sheet["A1"].font = sheet["B1"].font = Font(color="FFFFFF")
    sheet.add_table(Table(displayName="Rates", ref="A1:B2"))
    assert texts(".xlsx", saved(book)) == ["City: Omsk; Rate: 7"]


def test_a_cell_in_the_far_corner_costs_nothing():
    book, sheet = workbook(["City", "Rate"], ["Omsk", 7])
    sheet["XFD1048576"] = "The end"
    assert texts(".xlsx", saved(book)) == ["City: Omsk; Rate: 7", "The end"]


def test_a_modern_workbook_named_xls_is_read_as_what_it_is():
    assert texts(".xls", saved(workbook(["Omsk"])[0])) == ["Omsk"]


def binary_workbook():
    """An `.xlsb` of two rows and four columns, of which the second is hidden."""

    def record(kind, data=b""):
        head = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return head + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def relationships(**targets):
        schemas = "http://schemas.openxmlformats.org"
        listed = "".join(
            f'<Relationship Id="{kind}" Target="{target}" '
            f'Type="{schemas}/officeDocument/2006/relationships/{kind}"/>'
            for kind, target in targets.items()
        )
        return (
            f'<Relationships xmlns="{schemas}/package/2006/relationships">{listed}</Relationships>'
        )

    cells = b""
    for row, values in enumerate([("Item", "Cost", "Price", "From"), ("Desk", "310", "540")]):
        cells += record(0, struct.pack("<IIHHBI", row, 0, 300, 0, 0, 0))
        for column, text in enumerate(values):
            cells += record(6, struct.pack("<II", column, 0) + string(text))
    cells += record(5, struct.pack("<IId", 3, 1, 46447))
    plain, date = (record(47, struct.pack("<HH10xH", 0, code, 1)) for code in (0, 14))
    styles = record(626, bytes(4)) + plain + record(627) + record(617, bytes(4)) + plain + date
    hidden = record(390) + record(60, struct.pack("<IIIIH", 1, 1, 2560, 0, 1)) + record(391)
    listed = record(143) + record(
        156, struct.pack("<II", 0, 1) + string("worksheet") + string("Sheet1")
    )
    return package(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/'
            'content-types"><Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.'
            'binary.macroEnabled.main"/></Types>',
            "_rels/.rels": relationships(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": relationships(
                worksheet="sheet1.bin", styles="styles.bin"
            ),
            "xl/styles.bin": record(278) + styles + record(618) + record(279),
            "xl/workbook.bin": record(131) + listed + record(144) + record(132),
            "xl/sheet1.bin": record(129) + hidden + record(145) + cells + record(146) + record(130),
        }
    )


@needs_office("calc")
def test_a_binary_workbook_keeps_its_hidden_column_back():
    assert texts(".xlsb", binary_workbook()) == ["Item: Desk; Price: 540; From: 2027-03-01"]


def test_without_libreoffice_a_binary_workbook_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match=r"needs LibreOffice.*\.xlsx"):
        texts(".xlsb", binary_workbook())


def staff(count):
    yield ["Табельный номер", "Фамилия и имя", "Подразделение", "Должность", "Телефон"]
    for n in range(count):
        yield [str(n), f"Сотрудник {n}", "Отдел продаж", "Ведущий специалист", f"+7 495 {n:07}"]


def test_a_list_of_fifty_thousand_rows_is_read():
    rows = texts(".csv", "\n".join(map(";".join, staff(50_000))))
    assert len(rows) == 50_000
    assert sum(map(len, rows)) > content.MAX_TEXT_CHARS
    assert rows[-1].startswith("Табельный номер: 49999; Фамилия и имя: Сотрудник 49999;")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_reading_a_long_table_takes_little_more_memory_than_its_text(suffix):
    def file(count):
        if suffix == ".csv":
            return "\n".join(map(";".join, staff(count))).encode()
        return saved(workbook(*staff(count))[0])

    formats.read(suffix, file(2))  # Imports the reader.
    data = file(3000)
    tracemalloc.start()
    read = formats.read(suffix, data)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(read.blocks) == 3000
    assert peak < 3 * kept


def test_a_value_repeated_over_a_whole_sheet_is_refused():
    cell = '<table-cell number-columns-repeated="16000"><p>Some words</p></table-cell>'
    table = f'<table name="A"><table-row number-rows-repeated="1000000">{cell}</table-row></table>'
    with pytest.raises(Unreadable, match="more than the limit"):
        texts(".ods", package({"content.xml": f"<doc><body>{table}</body></doc>"}))
