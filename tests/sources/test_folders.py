import errno
import os
import shutil
import unicodedata
from pathlib import Path

import pytest

from gateway.errors import ConfigError
from gateway.indexing import last_reports, summary
from rag_index.formats.isolation import Reader
from tests.formats.files import needs_font, pdf, scan
from tests.sources.company import FOLDER
from tests.support.clock import DAY

LEAVE = "# Leave\n\n## Length\n\nLeave lasts 28 days.\n\n## Code\n\nThe code word is ZEBRA77.\n"


@pytest.fixture
def reads(monkeypatch):
    """The suffix of every file that goes to the reader."""
    seen, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda *a: (seen.append(a[1]), read(*a))[1])
    return seen


def test_only_changed_files_are_read_and_only_new_text_is_embedded(company, reads):
    company.write("leave.md", LEAVE)
    company.write("trips.txt", "Trips are booked by the office.")
    first = company.sync()
    assert (first.added, first.documents, first.ok) == (2, 2, True)

    reads.clear()
    assert (company.sync().embedded, reads) == (0, [])

    version = company.documents()["trips.txt"].version
    company.write("leave.md", LEAVE.replace("28", "31"))
    (company.docs / "trips.txt").touch()
    edited = company.sync()
    assert edited.updated == 1
    assert 0 < edited.embedded < first.embedded - 1
    assert company.documents()["trips.txt"].version == version

    (company.docs / "leave.md").rename(company.docs / "moved.md")
    moved = company.sync()
    assert (moved.added, moved.removed, moved.embedded, moved.documents) == (1, 1, 0, 2)


def test_an_edit_that_keeps_the_size_and_the_time_is_still_seen(company):
    file = company.write("leave.md", LEAVE)
    before = file.stat()
    company.sync()
    company.write("leave.md", LEAVE.replace("28", "31"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert company.sync().updated == 1


@pytest.mark.parametrize("path", ["leave.md", "share/leave.md", "share/hr/leave.html"])
def test_an_emptied_folder_is_hidden_at_once_and_comes_back_without_embedding(company, path):
    if "/" in path:
        company.write("trips.txt", "Trips are booked by the office.")
    file = company.write(path, LEAVE)
    documents = company.sync().documents
    file.unlink()
    emptied = company.sync()
    assert "lists no documents" in summary.describe(emptied)
    assert (emptied.removed, emptied.documents) == (1, documents - 1)
    assert "ZEBRA77" not in company.found("anna", "code word")

    company.clock.advance(29 * DAY)
    assert company.sync().removed == 0
    company.write(path, LEAVE)
    back = company.sync()
    assert (back.added, back.embedded, back.documents, back.ok) == (1, 0, documents, True)
    assert "ZEBRA77" in company.found("anna", "code word")


@pytest.mark.parametrize("how", [{"days": 30}, {"days": 0, "allow_empty": True}])
def test_an_emptied_folders_text_is_deleted_in_the_end(company, how):
    company.write("leave.md", LEAVE)
    company.sync()
    (company.docs / "leave.md").unlink()
    company.sync()
    company.clock.advance(how.pop("days") * DAY)
    assert company.sync(**how).ok
    assert not company.documents()


def test_a_folder_that_cannot_be_listed_is_served_for_a_day_and_comes_back(company):
    company.write("leave.md", LEAVE)
    company.sync()
    away = company.docs.rename(company.root / "away")
    for seconds, is_served in ((DAY - 60, True), (60, False)):
        company.clock.advance(seconds)
        assert company.sync().failures
        assert ("ZEBRA77" in company.found("anna", "code word")) == is_served
    away.rename(company.docs)
    assert company.sync().embedded == 0
    assert "ZEBRA77" in company.found("anna", "code word")


def test_a_sub_folder_that_cannot_be_listed_is_kept_while_the_rest_goes_on(company, monkeypatch):
    for path in ("share/a.txt", "share2/b.txt", "c.txt"):
        company.write(path, "Text.")
    company.sync()
    (company.docs / "share2/b.txt").unlink()
    iterdir = Path.iterdir

    def failing(folder):
        if folder.name == "share":
            raise OSError(errno.ESTALE, "Stale file handle")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", failing)
    assert company.sync().failures == ["cannot list share: Stale file handle"]
    assert company.readable("boris") == {"A", "C"}
    company.configure(FOLDER | {"narrow": {"share": ["group:hr"]}})
    company.sync()
    assert company.readable("boris") == {"C"}


def test_sub_folders_and_front_matter_narrow_the_audience_and_never_widen_it(company):
    company.configure(FOLDER | {"narrow": {"Личный/": ["group:hr"]}})
    private = unicodedata.normalize("NFD", "личный")
    company.write("open.md", "---\naudience: everyone\n---\nText.")
    company.write(f"{private}/pay.html", "Text.")
    company.write(f"{private}/own.md", "---\naudience: [user:anna, user:boris]\n---\nText.")
    company.sync()
    assert company.readable("anna") == {"Open", "Pay", "Own"}
    assert company.readable("vera") == {"Open", "Pay"}
    assert company.readable("boris") == {"Open"}
    assert company.readable("a guest") == set()

    company.configure(FOLDER)
    assert company.sync().embedded == 0
    assert company.readable("boris") == {"Open", "Pay", "Own"}
    assert company.readable("vera") == {"Open", "Pay"}


def test_renaming_a_restricted_folder_does_not_open_it(company):
    company.configure(FOLDER | {"narrow": {"pay": ["group:hr"]}})
    company.write("pay/rates.md", "Text.")
    company.sync()
    (company.docs / "pay").rename(company.docs / "pay-2027")
    assert "no 'pay', which `narrow` restricts" in company.sync().failures[0]
    assert company.readable("boris") == set()


def test_deleting_a_restricted_folder_withdraws_it(company):
    company.configure(FOLDER | {"narrow": {"pay": ["group:hr"]}})
    company.write("pay/rates.md", "Text.")
    company.write("leave.md", LEAVE)
    company.sync()
    shutil.rmtree(company.docs / "pay")
    company.clock.advance(2 * DAY)
    assert company.sync().failures
    assert company.readable("anna") == {"Leave"}


def test_old_text_never_reaches_the_readers_of_the_new(company):
    company.configure(FOLDER | {"audience": ["group:hr"]})
    for name in "ab":
        company.write(f"{name}.html", "The secret is ZEBRA77.")
    company.sync()
    company.configure(FOLDER)
    for name in "ab":
        company.write(f"{name}.html", "The secret was removed.")
    assert company.sync(reading_seconds=0).pending == 1
    assert company.found("boris", "secret") == "The secret was removed."
    assert company.sync().ok
    assert company.readable("boris") == {"A", "B"}


def test_a_page_whose_audience_becomes_unknown_is_withdrawn(company):
    company.write("pay.md", "Pay is open.")
    company.sync()
    company.write("pay.md", "---\naudience: [group:hr\n---\nPay is secret.")
    assert "audience is unknown" in company.sync().problems[0].cause
    assert not company.documents()


def test_a_source_does_not_take_in_another_source_or_the_directory(company):
    outer = FOLDER | {"namespace": "all", "path": "."}
    company.configure(outer, FOLDER | {"audience": ["group:hr"]})
    company.write("pay.md", "Text.")
    (company.root / "welcome.md").write_text("Text.")
    (company.root / "shortcut.md").symlink_to(company.docs / "pay.md")
    company.sync_all()
    assert company.readable("boris") == {"Welcome"}


def test_links_cannot_lead_out_of_the_folder_or_around_its_rules(company):
    company.configure(FOLDER | {"narrow": {"pay": ["group:hr"]}})
    (company.root / "outside.md").write_text("Text.")
    (company.docs / "out.md").symlink_to(company.root / "outside.md")
    (company.docs / "up").symlink_to(company.root)
    (company.docs / "ring.md").symlink_to(company.docs / "ring.md")
    (company.docs / "alias.md").symlink_to(company.write("pay/rates.md", "Text."))
    assert [problem.path for problem in company.sync().problems] == ["out.md", "ring.md", "up"]
    assert (company.readable("anna"), company.readable("boris")) == ({"Alias", "Rates"}, set())


def test_litter_is_ignored_and_odd_files_stop_nothing(company):
    company.configure(FOLDER | {"exclude": ["archive", "*.draft.md"]})
    for path in ("~$leave.docx", ".git/a.md", "archive/old.md", "new.draft.md", "logo.png"):
        company.write(path, "Text.")
    company.write("empty.md", "")
    company.write(os.fsdecode("отпуск.TXT".encode("cp1251")), "Text.")
    os.mkfifo(company.docs / "pipe.txt")
    report = company.sync()
    assert (report.ok, report.documents) == (True, 2)
    assert report.skipped == {".png": 1, "special file": 1}


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("archive", "HR/Archive/old.md"),
        ("*.draft.md", "new.DRAFT.md"),
        ("Кадровый резерв", unicodedata.normalize("NFD", "Кадровый резерв/list.md")),
        ("hr\\private", "hr/private/pay.md"),
        ("/private", "private/pay.md"),
    ],
)
def test_an_excluded_path_is_left_out_however_it_is_spelt(company, pattern, path):
    company.configure(FOLDER | {"exclude": [pattern]})
    company.write(path, "Text.")
    company.write("it/private/vpn.md", "Text.")
    company.sync()
    assert list(company.documents()) == ["it/private/vpn.md"]


@pytest.mark.parametrize("setting", ["exclude", "in_force", "out_of_force"])
def test_a_pattern_that_names_nothing_is_refused(company, setting):
    with pytest.raises(ConfigError, match="name a file or a folder"):
        company.configure(FOLDER | {setting: ["./"]})


@needs_font
def test_what_was_left_out_is_named_at_every_sync_but_read_only_once(company, reads, monkeypatch):
    monkeypatch.setenv("PATH", "")
    company.write("broken.docx", b"PK\3\4 cut short")
    company.write("mixed.pdf", pdf([(50, 700, "Typed text.")], scan("Scanned")))
    company.write("leave.md", LEAVE)
    company.sync()
    reads.clear()
    report = company.sync()
    assert not reads
    assert summary.describe(report).splitlines()[1:] == [
        "  not read: broken.docx: corrupt, or not a .docx file (BadZipFile)",
        "  read in part: mixed.pdf: page 2: a scan, and Tesseract is not installed",
    ]
    assert company.documents().keys() == {"leave.md", "mixed.pdf"}
    with company.db.read() as conn:
        assert last_reports(conn, "acme") == [report]

    company.clock.advance(DAY + 1)
    company.sync()
    assert sorted(reads) == [".docx", ".pdf"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://corp.example/hr", "https://corp.example/hr/time%20off/index.md#code"),
        ("https://corp.example/{stem}.html", "https://corp.example/time%20off/index.html#code"),
    ],
)
def test_a_citation_has_a_title_and_leads_to_its_section(company, url, expected):
    company.configure(FOLDER | {"url": url})
    company.write("time off/index.md", LEAVE.removeprefix("# Leave\n"))
    company.write("b.md", "---\npermalink: /trips/\n---\nTrips are booked.")
    company.sync()
    hit = company.hits("anna", "What is the code word?")[0]
    assert (hit.document.title, hit.url) == ("Time off", expected)
    assert company.documents()["b.md"].url.endswith("/trips/")


def test_a_source_that_leaves_the_settings_leaves_the_index(company):
    company.write("leave.md", LEAVE)
    company.sync()
    company.configure()
    assert "no longer in the settings" in summary.describe(company.sync())
    assert not company.documents()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"push": True}, "exactly one of"),
        ({"url": "javascript:alert(1)"}, "https://"),
        ({"narrow": {"pay": ["hr"]}}, "group:NAME"),
    ],
)
def test_a_wrong_source_is_named(company, source, message):
    with pytest.raises(ConfigError, match=message):
        company.configure(FOLDER | source)
