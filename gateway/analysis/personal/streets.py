"""Street addresses with a house number, in folded text."""

import re
from collections.abc import Iterator

from gateway.analysis.personal.details import Detail

_KIND = (
    r"(?:ул\.|пер\.|(?:ул|улиц[аеуы]|проспект[аеу]?|пр-т|переул(?:ок|к[аеу])|шоссе|бульвар[аеу]?"
    r"|набережн(?:ая|ой|ую)|проезде?)\b)"
)
_GAP = r"[\s,]{1,2}"
_HOUSE = r"\d{1,4}[^\W\d]?(?:[/к]\d{1,3})?"
_FLAT = rf"(?:{_GAP}(?:корп(?:ус|\.)?|стр(?:оение|\.)?|кв(?:артира|\.)?)\s?\d{{1,4}}){{0,2}}"

# Without «дом», the words must not be those of «на улице сегодня 15» or «по шоссе 20 минут».
_NAME = (
    r"(?!(?:в|во|на|до|за|по|с|к|у|о|от|из|и|а|но|не|уже|еще|это|около|через|минус|плюс|всего"
    r"|почти|примерно|сегодня|завтра|вчера|сейчас|утром|днем|вечером|ночью|был[аио]?|будет"
    r"|\w{2,20}ть)\b)(?:[^\W\d][\w-]{1,29}|[^\W\d]\.)"
)
_NO_AMOUNT = (
    r"(?![\w%°]|[:.,]\d|\s(?:градус|минут|час|лет\b|год|дн[ея]|км\b|километр|метр|человек|рубл"
    r"|тысяч|миллион|процент|раз\b|штук|машин|магазин|домов|этаж(?:а|ей)\b))"
)
_BARE_HOUSE = rf"{_HOUSE}{_NO_AMOUNT}"
_RUSSIAN = (
    rf"{_KIND}\s{{0,2}}(?:[\w.-]{{1,30}}{_GAP}){{1,3}}?(?:д\.|дом)\s?{_HOUSE}"
    rf"|{_KIND}\s{{0,2}}(?:\d{{1,4}}(?:-\w{{1,2}})?\s)?(?:{_NAME}\s){{0,2}}{_NAME}{_GAP}{_BARE_HOUSE}"
    rf"|[\w-]{{2,30}}(?:ая|ий|ый|ой|ое|ом|ую)\s{_KIND}{_GAP}"
    rf"(?:(?:д\.|дом)\s?{_HOUSE}|{_BARE_HOUSE})"
)

_ENGLISH_NAME = (
    r"(?!(?:the|a|an|on|in|of|to|per|down|across|up|and|or|for|our|this|that|either"
    r"|(?:mile|km|kilomet(?:er|re)|minute|hour|day|week|month|year|lane|percent)s?)\b)"
    r"[a-z][a-z'-]{1,19}"
)
_NUMBER_AND_NAME = rf"\d{{1,5}}[a-z]?,? (?:{_ENGLISH_NAME} ){{1,3}}"
# "2 Google Drive folders" has no address, so the everyday words count only after a cue.
_AFTER_A_CUE = "|".join(
    rf"(?<=\b{cue} )"
    for cue in ("live at", "lives at", "living at", "moved to", "address", "address:", "address is")
)
_ENGLISH = (
    rf"(?:{_NUMBER_AND_NAME}"
    r"(?:street|avenue|boulevard|road(?! ?(?:map|trip|show|block))|lane|terrace|crescent"
    r"|st|ave|blvd|rd)"
    rf"|(?=\d)(?:{_AFTER_A_CUE}){_NUMBER_AND_NAME}(?:drive|way|court|place|close|square))"
    r"\b(?:,? (?:apt\.?|apartment|flat) \w{1,5})?"
)
_ADDRESS = re.compile(rf"\b(?:(?:{_RUSSIAN}){_FLAT}|{_ENGLISH})")


def streets(text: str) -> Iterator[Detail]:
    return (Detail(*address.span(), None) for address in _ADDRESS.finditer(text))
