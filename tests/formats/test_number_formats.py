from decimal import ROUND_HALF_UP, Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index.formats.number_formats import display
from tests.formats.files import needs_office, resaved, saved, texts

MARCH_1 = 46447  # 2027
CASES = [
    (1234.5, "#,##0.00", "1,234.50"),
    (2.675, "0.00", "2.68"),
    (0.5, "0", "1"),
    (0.5, "#.##", ".5"),
    (-5, '"$"0', "-$5"),
    (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
    (0, '0;-0;"none"', "none"),
    (1200, '_-* #,##0\\ "₽"_-;\\-* #,##0\\ "₽"_-;_-* "-"\\ "₽"_-;_-@_-', "1,200 ₽"),
    (0.1234, "0.0%", "12.3%"),
    (15, '0"%"', "15%"),
    (2500000, '0.0,," m"', "2.5 m"),
    (12345, "0.00E+00", "1.23E+04"),
    (12345, "##0.0E+0", "12.3E+3"),
    (1.5, "# ?/?", "1 1/2"),
    (0.3, "?/8", "2/8"),
    (9161234567, "[<=9999999]###-####;(###) ###-####", "(916) 123-4567"),
    (1234567, "[<=9999999]###-####;(###) ###-####", "123-4567"),
    (1234567890, '000\\-000\\-000" "00', "012-345-678 90"),
    (28, 'General" days"', "28 days"),
    (MARCH_1, "dddd, mmmm d, yyyy", "Monday, March 1, 2027"),
    (MARCH_1, "d-mmm-yy", "1-Mar-27"),
    (MARCH_1, '[$-419]d mmmm yyyy" г."', "1 марта 2027 г."),
    (MARCH_1 + 0.75, "dd/mm/yyyy h:mm AM/PM", "01/03/2027 6:00 PM"),
    (0.395833333333333, "h:mm", "9:30"),
    (90.5 / 86400, "mm:ss.0", "01:30.5"),
    (1.5, "[mm]:ss", "2160:00"),
    (-0.0625, "[h]:mm", "-1:30"),
]


@pytest.mark.parametrize(("value", "code", "shown"), CASES)
def test_a_number_is_displayed_as_its_format_says(value, code, shown):
    assert " ".join(display(value, code).split()) == shown


@needs_office("calc")
def test_libreoffice_displays_the_same(tmp_path_factory):
    book = openpyxl.Workbook()
    for row, (value, code, _) in enumerate(CASES, 1):
        book.active.cell(row, 1, value).number_format = code
    theirs = texts(".ods", resaved(saved(book), ".xlsx", ".ods", tmp_path_factory))
    assert theirs == [shown for _, _, shown in CASES]


@given(st.decimals(0, 10**9, places=4), st.integers(1, 3))
def test_digits_are_rounded_half_up_and_grouped(value, places):
    rounded = value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    assert display(float(value), "#,##0." + "0" * places) == f"{rounded:,}"


PIECES = [*'0#?.,%/;"\\_*[]@ -1dmyhs', "E+", "[h]", "[>5]", "[$€-7]", "AM/PM", "General"]


@given(st.floats(), st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_format_and_no_value_makes_a_workbook_unreadable(value, code):
    assert len(display(value, code)) < 1000
