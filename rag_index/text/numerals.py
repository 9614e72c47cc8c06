"""The names of numbers, months and weekdays in English and Russian, in their dictionary forms."""


def _table(entries: str) -> dict[int, tuple[str, ...]]:
    return {int(value): tuple(names) for value, *names in map(str.split, entries.split(","))}


CARDINALS = _table(
    """0 zero ноль нуль, 1 one один одна, 2 two два две, 3 three три, 4 four четыре, 5 five пять,
    6 six шесть, 7 seven семь, 8 eight восемь, 9 nine девять, 10 ten десять, 11 eleven одиннадцать,
    12 twelve двенадцать, 13 thirteen тринадцать, 14 fourteen четырнадцать, 15 fifteen пятнадцать,
    16 sixteen шестнадцать, 17 seventeen семнадцать, 18 eighteen восемнадцать,
    19 nineteen девятнадцать, 20 twenty двадцать, 30 thirty тридцать, 40 forty сорок,
    50 fifty пятьдесят, 60 sixty шестьдесят, 70 seventy семьдесят, 80 eighty восемьдесят,
    90 ninety девяносто, 100 сто, 200 двести, 300 триста, 400 четыреста, 500 пятьсот, 600 шестьсот,
    700 семьсот, 800 восемьсот, 900 девятьсот"""
)
SCALES = _table(
    "100 hundred, 1000 thousand тысяча тыс, 1000000 million миллион млн,"
    "1000000000 billion миллиард млрд"
)
ORDINALS = _table(
    """1 first первый, 2 second второй, 3 third третий, 4 fourth четвертый, 5 fifth пятый,
    6 sixth шестой, 7 seventh седьмой, 8 eighth восьмой, 9 ninth девятый, 10 tenth десятый"""
)
MONTHS = _table(
    """1 january январь, 2 february февраль, 3 march март, 4 april апрель, 5 may май, 6 june июнь,
    7 july июль, 8 august август, 9 september сентябрь, 10 october октябрь, 11 november ноябрь,
    12 december декабрь"""
)
WEEKDAYS = _table(
    """1 monday понедельник, 2 tuesday вторник, 3 wednesday среда, 4 thursday четверг,
    5 friday пятница, 6 saturday суббота, 7 sunday воскресенье"""
)


def by_name(table: dict[int, tuple[str, ...]]) -> dict[str, int]:
    return {name: value for value, names in table.items() for name in names}
