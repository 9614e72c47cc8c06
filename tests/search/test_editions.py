"""Which documents are editions of one, and which of them is in force."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index import formats
from rag_index.access import EVERYONE, Audience
from rag_index.documents import Document
from rag_index.editions.dates import dates
from rag_index.editions.families import compare

TODAY = date(2027, 1, 2)
BODY = """Book every trip through the portal a week before you leave. The daily allowance is {}
pounds and covers meals and local transport. Keep all receipts, and send your claim to the
finance team within ten days after you return."""
RUSSIAN = """Поездку оформляют через портал за неделю до отъезда. Суточные составляют {} рублей и
покрывают питание и местный транспорт. Сохраняйте чеки и сдайте отчёт в бухгалтерию в течение десяти
дней после возвращения."""


def page(path, opening="", title="Travel policy", body=BODY, is_file=True):
    content = formats.read(".md", f"# {title}\n\n{opening}\n\n{body.format(len(path))}".encode())
    everyone = Audience.of([EVERYONE])
    return Document(
        "acme", "docs", path, content.title, everyone, content.blocks, is_file=is_file
    ).info


def russian(path, opening="", title="Положение о командировках"):
    return page(path, opening, title, RUSSIAN)


def statuses(*documents, rulings=()):
    ids = {each.path: each.id for each in documents}
    found = compare(documents, {ids[path]: ruled for path, ruled in dict(rulings).items()})
    return [found[each.id] for each in documents]


def in_force(*documents, today=TODAY, **options):
    return [status.is_in_force(today) for status in statuses(*documents, **options)]


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("от 19.05.2021", "2021-05-19"),
        ("«02» сентября 2025 г.", "2025-09-02"),
        ("1st of march 2026", "2026-03-01"),
        ("march 14, 2026", "2026-03-14"),
        ("policy_2026-03-14_final", "2026-03-14"),
        ("03/14/2026", "2026-03-14"),
        ("май 2024", "2024-05"),
        ("в мае 2024", "2024-05"),
        ("rates 2026", "2026"),
    ],
)
def test_a_date_is_as_exact_as_it_was_written(text, iso):
    assert [each.iso for each in dates(text)] == [iso]


def test_the_start_of_a_span_takes_the_year_of_its_end():
    found = dates("valid from 1 january to 31 december 2026")
    assert [each.iso for each in found] == ["2026-01-01", "2026-12-31"]


@given(st.text("0123456789.-/_ маяеmay,", max_size=40))
def test_dates_are_real_and_never_overlap(text):
    reached = 0
    for start, end, iso in dates(text):
        assert reached <= start < end
        assert date.fromisoformat((iso + "-01-01")[:10])
        reached = end


WORDS = """в мае марте 31 февраля 0 1 2026 г. 00.13.2026 9999 sept. valid from to until
    действует с по утратил силу supersedes rev v2 no. Owner: Vega : . \n"""


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join))
def test_any_wording_is_read_and_two_copies_of_it_count_alike(opening):
    one, other = statuses(page("a/x.md", opening), page("b/x.md", opening))
    assert (one.starts, one.ends) == (other.starts, other.ends)


FAMILIES = {
    "years": (page("Travel 2024.md"), page("Travel policy 2026.md")),
    "versions": (page("Travel v1.9.md"), page("Travel v1.10.md")),
    "a mark": (russian("Командировки (старая).md"), russian("Командировки.md")),
    "a folder": (russian("Кадры/Архив/Командировки.md"), russian("Кадры/Командировки.md")),
    "a folder's long name": (page("HR/zz No longer in use/Travel.md"), page("HR/Travel.md")),
    "a prefix that sorts it last": (page("zz OLD Travel.md"), page("Travel.md")),
    "a short reference": (
        page("a.md", title="Travel (FN-3)"),
        page("b.md", "Supersedes: FN-3.", "On the road", "Be frugal."),
    ),
    "another owner": (
        page("Sales/Travel.md", "Owner: Sales Director; Issue: 4"),
        page("Fleet/Cars/Travel.md", "Owner: Fleet Director; Issue: 5"),
    ),
    "a stamp": (page("Travel final.md", "SUPERSEDED"), page("Travel (2).md")),
    "a draft": (page("Travel 2026.md", "DRAFT"), page("Travel policy 2025.md")),
    "a draft that would repeal by title": (
        page("Travel DRAFT.md", "This policy supersedes the Travel policy."),
        page("Travel.md"),
    ),
    "a draft that would repeal by number": (
        russian("b.md", "ПРОЕКТ\n\nПриказ № 47-ОД признать утратившим силу."),
        russian("a.md", "Утверждено приказом № 47-ОД от 19.05.2021"),
    ),
    "dates in the text, against the name": (
        page("Travel NEW.md", "Effective from 1 March 2024."),
        page("Travel.md", "Effective from 1 March 2026."),
    ),
    "a repeal by number": (
        russian("a.md", "Утверждено приказом № 47-ОД от 19.05.2021"),
        page("b.md", "Приказ № 47-ОД признать утратившим силу.", "Приказ", "Без приложений."),
    ),
    "a banner": (
        page("a.md", "Heads up: we don't maintain this page any more."),
        page("b.md", title="On the road", body="Be frugal."),
    ),
    "a change log": (
        page("Pack/Travel.md", body=BODY + "\n\n2023-02-06: first issue"),
        page("HR/Travel.md", body=BODY + "\n\n2023-02-06: first issue\n\n2026-08-11: new rates"),
    ),
    "ordinals": (page("Travel LATEST.md", "Second edition"), page("Travel.md", "Third edition")),
    "a standard's number": (
        russian("a.md", title="СТО 7.04-2019. Поездки"),
        page("b.md", "Взамен СТО 7.04-2019.", "СТО 7.04-2024. Выезды", "Ездите поездом."),
    ),
    "a repeal by title": (
        page("a.md"),
        page("b.md", "This guide supersedes the Travel policy.", "On the road", "Be frugal."),
    ),
}


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_only_the_later_edition_is_in_force(family):
    assert in_force(*family) == [False, True]
    assert in_force(*reversed(family)) == [True, False]


LOOK_ALIKES = {
    "a translation": (russian("Travel 2024.md"), page("Travel EN 2026.md")),
    "cities": (russian("Самара 2024/Командировки.md"), russian("Казань 2026/Командировки.md")),
    "yearly reports": (
        page("Archive/Report 2024.md", title="Travel report 2024"),
        page("Travel report 2025.md", title="Travel report 2025"),
    ),
    "clients": (
        page("Terms.md", "Agreed with Vega on 1 May 2024."),
        page("Terms (1).md", "Agreed with Orion on 1 May 2026."),
    ),
    "a department called Archive": (
        russian("Архив/Выдача дел.md", title="Порядок выдачи дел из архива"),
        russian("Кадры/Выдача дел.md", title="Порядок выдачи личных дел"),
    ),
    "versions of an API": (
        page("v1/guide.md", title="Booking API v1"),
        page("v2/new guide.md", title="Booking API v2"),
    ),
    "an amendment": (
        page("a.md"),
        page("b.md", "This replaces clause 2 of the Travel policy.", "Amendment", "It is 9."),
    ),
    "a denial": (
        page("a.md"),
        page("b.md", "This does not replace the Travel policy.", "Tips", "Pack lightly."),
    ),
    "something in it is withdrawn": (
        page("a.md", "Withdrawn bookings are refunded."),
        page("b.md", "The offer is valid until 1 May 2020.", "Gym", "Ask at the desk."),
    ),
}


@pytest.mark.parametrize("pair", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes_are_left_alone(pair):
    assert [(s.is_in_force(TODAY), s.rivals) for s in statuses(*pair)] == [(True, ())] * 2


@pytest.mark.parametrize(
    "opening",
    [
        "Effective from 1 July 2027.",
        "This policy applies from the first day of the summer term, 1 July 2027.",
        "The rates apply to trips made starting 1 July 2027.",
        "It replaces the old rates with effect from the week beginning 1 July 2027.",
    ],
)
def test_an_edition_waits_for_its_day(opening):
    family = page("Travel.md"), page("Travel NEW.md", opening)
    assert in_force(*family, today=date(2027, 6, 30)) == [True, False]
    assert in_force(*family, today=date(2027, 7, 1)) == [False, True]


def test_twins_in_no_known_order_are_rivals_until_the_operator_rules():
    one, other = page("HR/Travel.md"), page("Shared/Useful/Travel.md")
    assert [status.rivals for status in statuses(one, other)] == [(other.id,), (one.id,)]
    assert in_force(one, other, rulings={one.path: True}) == [True, False]
    both = statuses(one, other, rulings={one.path: True, other.path: True})
    assert [(s.is_in_force(TODAY), s.rivals) for s in both] == [(True, ())] * 2


def test_a_scheme_that_is_closed_to_joiners_stays_in_force():
    old = page("Travel 2018.md", "The scheme is closed to new entrants.")
    assert in_force(old, page("Travel 2025.md")) == [True, True]


def test_copies_that_two_teams_keep_are_rivals():
    copies = page("Finance/Travel.md"), page("Portal/Travel rules.md")
    assert all(status.rivals for status in statuses(*copies))


def test_a_notice_withdraws_one_document_and_not_the_one_that_it_brings_in():
    said = "The Travel policy is withdrawn and the guide Frugal roads takes its place."
    notice = page("c.md", said, "Notice", "Thank you.")
    new = page("b.md", title="Frugal roads", body="Go by train.")
    assert in_force(page("a.md"), new, notice) == [False, True, True]


def test_a_draft_repeals_nothing_until_the_operator_puts_it_in_force():
    draft = page("b DRAFT.md", "This guide supersedes the Travel policy.", "Roads", "Be frugal.")
    assert in_force(page("a.md"), draft) == [True, True]
    assert in_force(page("a.md"), draft, rulings={draft.path: True}) == [False, True]


def test_of_two_repeals_the_earlier_counts():
    said = "This guide supersedes the Travel policy with effect from 1 July {}."
    past = page("b.md", said.format(2025), "On the road", "Be frugal.")
    coming = page("c.md", said.format(2027), "Going away", "Go by train.")
    for others in ((past, coming), (coming, past)):
        assert statuses(page("a.md"), *others)[0].ends == "2025-07-01"


@pytest.mark.parametrize("path", ["0/1987", "0/2031", "HR/20310115", "HR/20310115/Travel.docx"])
def test_the_number_of_a_wiki_page_is_no_date(path):
    assert in_force(page(path, is_file=False), page("Travel policy 2019.md"))[0]


def test_namesakes_are_labelled_by_what_differs_in_their_paths():
    paths = ("Offices/Travel policy - Samara.md", "Vega/travel.md", "Orion/travel.md")
    assert [each.label for each in statuses(*map(page, paths))] == ["Samara", "Vega", "Orion"]


names = st.builds(
    "{}Travel{}.md".format,
    st.sampled_from(["", "Archive/", "2025/", "HR/"]),
    st.sampled_from(["", " 2024", " 2026", " v2", " v3", " old", " final", " (1)"]),
)
openings = st.sampled_from(["", "Approved on 1 May 2023.", "Version 4", "Effective 1 June 2025."])


@given(st.dictionaries(names, openings, min_size=2, max_size=4), st.randoms())
def test_the_order_of_a_listing_does_not_matter_and_a_family_is_never_hidden_whole(files, random):
    family = [page(*each) for each in files.items()]
    shuffled = random.sample(family, len(family))
    assert any(in_force(*family))
    assert dict(zip(family, in_force(*family), strict=True)) == dict(
        zip(shuffled, in_force(*shuffled), strict=True)
    )
