import datetime as dt

import docx
import openpyxl
import pytest

from rag_index import formats
from rag_index.formats import Unreadable
from tests.formats.files import package, saved, texts, unpacked

ROWS = ["Город: Казань; Суточные: 700,50", "Город: Москва; Суточные: 900"]


@pytest.mark.parametrize(
    "text",
    [
        'Город,Суточные\nКазань,"700,50"\nМосква,900\n',
        "Город;Суточные\r\nКазань;700,50\r\n\r\nМосква;900\r\n",
        "Город\tСуточные\nКазань\t700,50\nМосква\t900",
        "sep=;\nГород;Суточные\nКазань;700,50\nМосква;900",
        ";Город;Суточные;;\n;Казань;700,50;;\n;Москва;900;;\n;;;;",
        "Нормы, 2027 год\n\nГород;Суточные\nКазань;700,50\nМосква;900",
        "Нормы;\nДата:;01.02.2027\n;\nГород;Суточные\nКазань;700,50\nМосква;900",
    ],
)
def test_a_row_keeps_its_column_names_however_the_table_was_saved(text):
    assert texts(".csv", text.encode("cp1251"))[-2:] == ROWS


def test_a_row_of_units_belongs_to_the_header():
    assert texts(".csv", "City,Rate\n,RUB\nKazan,700") == ["City: Kazan; Rate / RUB: 700"]


def test_a_table_without_a_header_lends_its_first_row_to_no_other():
    assert texts(".csv", "Kazan,700,RUB\nMoscow,900,RUB") == ["Kazan; 700; RUB", "Moscow; 900; RUB"]


def test_an_unclosed_quote_is_named_rather_than_swallowing_the_rows_below():
    with pytest.raises(Unreadable, match="row 2 opens a quote"):
        texts(".csv", 'City,Rate\nKazan,"700\nMoscow,900\nOmsk,500\n')


def test_a_list_of_properties_is_not_taken_for_a_header():
    markup = "<table><tr><td>Owner<td>Anna<tr><td>Office<td>Kazan</table>"
    assert texts(".html", markup) == ["Owner: Anna", "Office: Kazan"]


def test_a_header_of_two_rows_and_a_cell_of_two_rows_are_spelled_out():
    markup = (
        "<table><tr><th rowspan=2>City<th colspan=2>Rate<tr><th>Day<th>Night"
        "<tr><td colspan=3>Russia<tr><td>Kazan<td rowspan=2>700<td>10<tr><td>Omsk<td>20</table>"
    )
    assert texts(".html", markup) == [
        "Russia",
        "Russia — City: Kazan; Rate / Day: 700; Rate / Night: 10",
        "Russia — City: Omsk; Rate / Day: 700; Rate / Night: 20",
    ]


def test_a_word_table_with_a_merged_heading_and_an_inner_table_gives_each_value_once():
    document = docx.Document()
    table = document.add_table(4, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Нормы суточных"
    for row, values in enumerate([("Город", "Сумма"), ("Казань", "700"), ("Москва", "900")], 1):
        table.cell(row, 0).text, table.cell(row, 1).text = values
    inner = table.cell(3, 1).add_table(2, 2)
    for cell, text in zip(inner._cells, ["Сезон", "Надбавка", "Зима", "150"], strict=True):
        cell.text = text
    assert texts(".docx", saved(document)) == [
        "Нормы суточных",
        "Город: Казань; Сумма: 700",
        "Город: Москва; Сумма: 900",
        "Город: Москва — Сезон: Зима; Надбавка: 150",
    ]


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["Rates for trips"])
    rates = book.create_sheet("Rates")
    rates.append(["City", "From", "Rate", "Bonus", "Total"])
    for row in range(2, 301):
        total = f"=C{row}*3" if row == 290 else 1
        rates.append([f"Town {row}", dt.date(2027, 3, 1), 0.1 + 0.2, 0.15, total])
        rates.cell(row, 4).number_format = "0%"
    book.create_sheet("Old").append(["outdated"])
    book["Old"].sheet_state = "hidden"
    return saved(book)


def test_a_sheet_row_has_its_headers_and_the_values_that_a_person_sees():
    parts = unpacked(workbook())
    sheet = "xl/worksheets/sheet2.xml"
    parts[sheet] = parts[sheet].replace(b"</f><v></v>", b"</f><v>0.9</v>")
    content = formats.read(".xlsx", package(parts))
    rows = [block.text for block in content.blocks]
    assert "City: Town 290; From: 2027-03-01; Rate: 0.3; Bonus: 15%; Total: 0.9" in rows
    assert rows[:3] == ["About", "Rates for trips", "Rates"]
    assert "outdated" not in rows
    assert not content.unread


def test_a_merged_cell_speaks_for_all_its_rows_wherever_the_table_starts():
    book = openpyxl.Workbook()
    for at, row in enumerate([("Rate", "City"), (700, "Kazan"), (None, "Omsk")], 3):
        book.active[f"B{at}"], book.active[f"C{at}"] = row
    book.active.merge_cells("B4:B5")
    assert texts(".xlsx", saved(book)) == ["Rate: 700; City: Kazan", "Rate: 700; City: Omsk"]


def test_a_formula_without_a_saved_result_is_reported():
    assert "no saved result" in formats.read(".xlsx", workbook()).unread


def test_a_web_page_named_xls_is_read_as_what_it_is():
    markup = "<html><table><tr><th>City<th>Rate<tr><td>Kazan<td>700</table>"
    assert texts(".xls", markup) == ["City: Kazan; Rate: 700"]


RATES = "City,Rate\nKazan,700\nOmsk,500\n"


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (RATES + "\nGrade,Limit\nSenior,9000", "Grade: Senior; Limit: 9000"),
        (RATES + ",\nHotels,\n,\nGrade,Class\nSenior,Suite", "Grade: Senior; Class: Suite"),
        (RATES + "\nGrade,2026,2027,Car,Gym\nA,1,2,no,no", "Grade: A; 2026: 1; 2027: 2; Car: no"),
        ("Name,Role\nAnna,Lead\n\nCity,Rate\nKazan,700", "City: Kazan; Rate: 700"),
        ("Name,Role\nAnna,Lead\n\n\nRoom,Floor\nBlue,Top", "Room: Blue; Floor: Top"),
        (RATES + "\nRates include tax", "Rates include tax"),
    ],
)
def test_a_second_table_on_a_sheet_has_its_own_column_names(text, last):
    book = openpyxl.Workbook()
    for line in text.split("\n"):
        book.active.append(line.split(","))
    rows = texts(".xlsx", saved(book))
    assert rows == texts(".csv", text)
    assert rows[0] in ("City: Kazan; Rate: 700", "Name: Anna; Role: Lead")
    assert rows[-1].startswith(last)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (RATES + "\nAbroad,\nMinsk,900\nBaku,800", "City: Baku; Rate: 800"),
        (RATES + "\nMinsk,by agreement\nBaku,800", "City: Baku; Rate: 800"),
        ("Name,Role\nAnna,Lead\n\nBoris,Tester\nVera,Writer", "Name: Vera; Role: Writer"),
    ],
)
def test_an_empty_row_within_a_table_does_not_end_it(text, last):
    assert texts(".csv", text)[-1] == last


@pytest.mark.parametrize("header", [[], ["Employee"]])
def test_a_list_of_names_with_commas_is_one_column(header):
    lines = [*header, "Иванова, Анна", "Petrov, Boris", "Smith, John, Jr."]
    assert texts(".csv", "\n".join(lines)) == lines


def test_a_table_typed_with_spaces_after_its_commas_keeps_its_columns():
    assert texts(".csv", "City, Rate\nKazan, 700") == ["City: Kazan; Rate: 700"]
