"""What a title, a file name or a folder says: its subject, and which edition of that it is."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rag_index.editions.dates import dates
from rag_index.editions.phrases import VERSION, versions
from rag_index.text import normalize, terms, words


def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


_OLD = _terms(
    """old older obsolete outdated previous prev superseded deprecated retired legacy expired
    archive archived archives bak former withdrawn
    старая старое старый старые устаревшая устар прежняя предыдущая архив архивная архивное
    неактуальное неактуально недействующие отмененные утратившие стар"""
)
_NEW = _terms(
    """new newer latest current final updated revised approved signed agreed
    новая новое новый актуальная актуальное действующая действующие итог итоговая финал
    финальная окончательная последняя обновленная утв утвержденная подписанная"""
)
_DRAFT = _terms("draft drafts proposal proposed wip черновик черновики")
_FILLER = _terms(
    """copy scan version edition revision rev ver v year копия скан редакция ред версия вер
    год г года гг от zz"""
)
GENERIC = _terms(
    """policy policies procedure rules regulation guide guideline guidelines standard instruction
    handbook manual code company employee staff corporate
    положение порядок правила регламент инструкция политика памятка стандарт руководство
    компания сотрудники работники корпоративный ооо ао"""
)
"""Words that two editions may differ in and still be about one thing."""
STORAGE = GENERIC | _terms(
    """docs documents files shared common general public misc other library toolkit useful wiki
    intranet hr people legal finance it admin ops operations managers published
    документы файлы общая общее разное прочее полезное лна локальные акты нормативные кадры
    бухгалтерия юристы юротдел ит ахо канцелярия портал"""
)
"""Folders that say where a file is kept, and nothing about what it covers."""
SERIAL = _terms(
    """report results minutes agenda budget forecast calendar holidays roadmap okr goals survey
    changelog release newsletter digest invoice contract agreement lease letter notice memo
    announcement amendment addendum appendix audit retrospective postmortem incident statement
    summary recap log roster rota
    отчет итоги результаты протокол повестка бюджет смета прогноз календарь праздники нерабочие
    график цели опрос релиз выпуск дайджест рассылка счет договор контракт соглашение письмо
    уведомление объявление приказ распоряжение изменение дополнение приложение акт аудит инцидент
    сводка ведомость журнал план"""
)
"""Kinds of document that come in series. Last year's report is still the report on that year."""
_RULES = _terms(
    """policy procedure rules standard guide instruction
    положение порядок правила регламент политика инструкция памятка"""
)
_PRODUCTS = _terms("api sdk protocol firmware app client протокол прошивка приложение клиент")
"""A version after one of these is the product's, and two such may be in use at once."""
_SUFFIX = re.compile(r"\.\w{2,5}$")
_NOT_IN_USE = re.compile(
    r"do.?not.?use|\bzz+.?old|(?:no.longer|not).(?:in.(?:use|force)|used|current|valid)"
    r"|не.?(?:использ\w+|действует|актуальн\w*)|утратил\w*.силу"
)


@dataclass(frozen=True, slots=True)
class Name:
    subject: frozenset[str]
    """Its terms, without those that mark an edition."""
    date: str
    version: str
    is_old: bool
    is_new: bool
    is_draft: bool

    @property
    def is_serial(self) -> bool:
        return bool(self.subject & SERIAL) and not self.subject & _RULES


def file_name(path: str) -> Name:
    return read_name(_SUFFIX.sub("", path.rpartition("/")[2]))


def folder_names(path: str) -> list[Name]:
    return [read_name(folder) for folder in path.split("/")[:-1]]


@lru_cache(maxsize=4096)
def read_name(text: str) -> Name:
    text = _NOT_IN_USE.sub("(old)", normalize(text))
    dated = dates(text)
    for each in reversed(dated):
        text = f"{text[: each.start]}|{text[each.end :]}"
    found = VERSION.search(text)
    version = versions(found[0])[0] if found else ""
    subject: set[str] = set()
    if found and _PRODUCTS.intersection(terms(text[: found.start()])[-1:]):
        subject, version = {f"v{version}"}, ""
    text = re.sub(r"\(\d\)", "|", VERSION.sub("|", text))  # As a browser numbers a download.
    marks: set[str] = set()
    for part in re.split(r"[|()\[\],:—–]| - ", text):
        own = [term for word in words(part) for term in terms(word) if term not in _FILLER]
        # A mark stands alone or last: «старый корпус» and "New Cross" are places.
        while own and own[-1] in _OLD | _NEW | _DRAFT:
            marks.add(own.pop())
        if len(own) > 1 and own[0] in _OLD | _NEW | _DRAFT and _RULES & set(own):
            marks.add(own.pop(0))
        subject.update(own)
    date = max((each.iso for each in dated), default="")
    flags = (bool(marks & kind) for kind in (_OLD, _NEW, _DRAFT))
    return Name(frozenset(subject), date, version, *flags)
