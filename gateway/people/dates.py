"""Dates, as spreadsheets and personnel systems write them."""

import re
from contextlib import suppress
from datetime import date, datetime

_TIME = re.compile(r"[T ]\s*\d{1,2}:\d\d.*|\s*г\.?$")
_FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"),
    *(
        form + year
        for form in ("%d.%m.", "%d/%m/", "%m/%d/", "%d-%m-", "%m-%d-", "%d-%b-")
        for year in ("%Y", "%y")
    ),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]


def readings(text: str) -> set[date]:
    """Every day that the text may mean: two for `01/02/2024`, and none if it is no date."""
    day, found = _TIME.sub("", text), set()
    for form in _FORMATS:
        with suppress(ValueError):
            found.add(datetime.strptime(day, form).date())
    return found
