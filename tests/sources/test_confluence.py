from itertools import repeat
from time import monotonic
from types import SimpleNamespace

import pytest

from gateway.config import TenantSettings
from gateway.config.sources import ConfluenceSettings
from rag_index.sources import web
from tests.formats.files import texts
from tests.sources.company import FOLDER
from tests.sources.fake_confluence import TOKEN, FakeConfluence, Page, RateLimit
from tests.support.clock import DAY
from tests.support.loopback import Answer, serving

LOGIN_PAGE = Answer(b"<html>Log in</html>", headers={"content-type": "text/html"})
BUSY = Answer(status=503, headers={"retry-after": "0"})


@pytest.fixture(params=["cloud", "server"])
def wiki(request, company, monkeypatch):
    fake = FakeConfluence(cloud=request.param == "cloud")
    monkeypatch.setenv("CONFLUENCE_TOKEN", TOKEN)
    fake.waits = []

    def sleep(seconds):
        fake.waits.append(seconds)
        if fake.rate_limit:
            fake.rate_limit.sleep(seconds)

    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=sleep, monotonic=monotonic))
    with serving(fake) as url:
        site = {"url": f"{url}/wiki", "spaces": ["HR"], "cloud": fake.cloud}
        site |= {"username": "bot"} if fake.cloud else {}

        def configure(*others, source=None, **keys):
            own = {"namespace": "wiki", "audience": ["staff"], "confluence": site | keys}
            company.configure(own | (source or {}), *others)

        fake.url, fake.configure = url, configure
        configure()
        yield fake


def test_every_page_of_a_shrunken_listing_is_indexed_and_a_broken_one_deletes_none(company, wiki):
    wiki.configure(attachments=False)
    wiki.pages = {str(n): Page(f"Page {n}", "") for n in range(260)}
    assert (company.sync().added, len(company.documents())) == (260, 260)

    wiki.faults = {r"(content\?.*start=49|cursor=at50)": repeat(Answer(status=500))}
    report = company.sync()
    assert "HTTP 500" in report.failures[0]
    assert len(company.readable("boris")) == 260


def test_a_login_page_or_a_rejected_token_deletes_nothing(company, wiki, monkeypatch):
    wiki.pages = {"1": Page("Leave")}
    company.sync()
    for fault in (LOGIN_PAGE, Answer({"unexpected": True})):
        wiki.faults = {r"content\?|/pages\?": repeat(fault)}
        assert company.sync().failures
    wiki.faults = {}
    monkeypatch.setenv("CONFLUENCE_TOKEN", "revoked")
    assert "does not accept the token" in company.sync().failures[0]
    assert company.readable("boris") == {"Leave"}


def test_an_archived_page_is_no_longer_cited(company, wiki):
    wiki.pages = {"1": Page("VPN", "<h2>Set up</h2><p>Use the old VPN.</p>"), "2": Page("Leave")}
    company.sync()
    assert company.hits("boris", "VPN")[0].url.endswith("/wiki/pages/1#Set-up")
    wiki.pages["1"].status = "archived"
    company.sync()
    assert "VPN" not in company.found("boris", "VPN")


def test_a_reader_must_pass_the_space_the_page_and_every_ancestor(company, wiki):
    wiki.pages = {
        "1": Page("Grandparent", groups=["HR team"]),
        "2": Page("Parent", parent="1", kind="folder" if wiki.cloud else "page"),
        "3": Page("Child", "<p>The code is ZEBRA77.</p>", "2", users=["anna", "boris", "vera"]),
        "4": Page("Open"),
    }
    wiki.members["HR team"].append("vera")
    assert company.sync().ok
    assert "ZEBRA77" in company.found("anna", "code")
    assert "ZEBRA77" not in company.found("boris", "code")
    assert company.readable("boris") == {"Open"}
    assert company.readable("vera") == set()
    assert (
        sum("/content/1/restriction" in path and "start=0" in path for path in wiki.requests) == 1
    )


def test_new_rights_take_effect_without_a_new_version_of_the_page(company, wiki):
    wiki.pages = {"1": Page("Pay")}
    company.sync()
    wiki.pages["1"].users = [*(f"user{n}" for n in range(70)), "anna"]
    report = company.sync()
    assert (report.rights_changed, report.embedded) == (1, 0)
    assert (company.readable("anna"), company.readable("boris")) == ({"Pay"}, set())

    wiki.members["users"].remove("anna")
    company.sync()
    assert company.readable("anna") == set()
    wiki.space_users.append("anna")
    company.sync()
    assert company.readable("anna") == {"Pay"}


@pytest.mark.parametrize("fault", [Answer(status=404), Answer({"restrictions": {}})])
def test_unknown_rights_hide_a_page_and_all_below_it_until_they_are_known(company, wiki, fault):
    wiki.pages = {"1": Page("Parent"), "2": Page("Child", parent="1"), "3": Page("Other")}
    company.sync()
    wiki.faults = {"/content/1/restriction": repeat(fault)}
    problems = company.sync().problems
    assert [(p.title, p.kind) for p in problems] == [("Parent", "hidden"), ("Child", "hidden")]
    assert "the rights of page 1 are unknown" in problems[1].cause
    assert company.readable("anna") == {"Other"}
    wiki.faults = {}
    assert company.sync().embedded == 0
    assert len(company.readable("anna")) == 3


def test_rights_that_cannot_be_refreshed_for_a_day_hide_their_pages(company, wiki, monkeypatch):
    wiki.configure(space_rights=False)
    wiki.pages = {"1": Page("Leave")}
    company.sync()
    wiki.faults = {"": repeat(BUSY)}
    company.clock.advance(DAY - 60)
    company.sync()
    assert company.readable("anna") == {"Leave"}
    monkeypatch.delenv("CONFLUENCE_TOKEN")
    company.clock.advance(120)
    assert "not been listed for a day" in company.sync().problems[0].cause
    assert company.readable("anna") == set()


def test_a_space_without_a_rights_api_takes_its_audience_from_the_settings(company, wiki):
    wiki.pages = {"1": Page("Pay")}
    wiki.faults = {"/permissions": repeat(Answer(status=500))}
    assert "space_rights" in company.sync().problems[0].cause
    wiki.configure(source={"narrow": {"HR": ["group:hr"]}}, space_rights=False)
    assert company.sync().ok
    assert (company.readable("vera"), company.readable("boris")) == ({"Pay"}, set())


def test_a_wiki_group_is_not_the_directory_group_of_the_same_name(company, wiki):
    wiki.members |= {"hr": ["boris"], "users": ["boris", "vera"]}
    wiki.pages = {"1": Page("Wiki pay", groups=["hr"])}
    company.write("pay.md", "Text.")
    wiki.configure(FOLDER | {"audience": ["group:hr"]})
    company.sync_all()
    assert (company.readable("boris"), company.readable("vera")) == ({"Wiki pay"}, {"Pay"})

    wiki.configure(groups="directory", space_rights=False)
    company.sync_all()
    assert (company.readable("boris"), company.readable("vera")) == (set(), {"Wiki pay"})


@pytest.mark.parametrize("other", ["https://corp.example/legal", "https://corp.example:8443/wiki"])
def test_two_sites_on_one_host_are_refused_because_their_groups_would_mix(other):
    def tenant(url, **more):
        wikis = {"url": "https://corp.example/wiki"}, {"url": url, **more}
        sources = [
            {"namespace": f"n{n}", "audience": ["staff"], "confluence": wiki | {"spaces": ["HR"]}}
            for n, wiki in enumerate(wikis)
        ]
        return TenantSettings(sources=sources)

    with pytest.raises(ValueError, match="groups would mix"):
        tenant(other)
    assert tenant(other, groups="directory") and tenant("https://CORP.example/wiki/")


def test_attachments_have_the_rights_of_their_page_even_when_they_cannot_be_listed(company, wiki):
    files = {"rates.csv": b"City;Rate\nKazan;700", "logo.png": b""}
    wiki.pages = {"1": Page("Trips", files=files)}
    seen = []

    def media(request):
        seen.append(request.headers)
        return Answer(files["rates.csv"])

    with serving(media) as wiki.media:
        assert company.sync().skipped == {".png": 1}
    assert "City: Kazan; Rate: 700" in company.found("boris", "Kazan rate")
    assert ["authorization" in headers for headers in seen] == [False] * wiki.cloud

    wiki.pages["1"].users = ["anna"]
    wiki.faults = {"attachment": repeat(Answer(status=500))}
    assert company.sync().failures
    assert (company.readable("anna"), company.readable("boris")) == ({"Trips", "Rates"}, set())


@pytest.mark.parametrize("fault", [Answer(status=500), BUSY])
def test_pages_that_never_load_do_not_keep_the_others_from_being_read(company, wiki, fault):
    wiki.configure(attachments=False)
    wiki.pages = {str(n): Page("Broken") for n in range(10, 22)} | {"99": Page("New")}

    def sync_thrice():
        for _ in range(3):
            company.clock.advance(60)
            report = company.sync()
        return report

    wiki.faults = {r"/[12]\d\?": repeat(fault), r"/99\?": iter([Answer(status=500)])}
    assert len(sync_thrice().problems) == 13
    sync_thrice()
    assert company.readable("anna") == {"New"}

    wiki.pages["100"] = Page("Newer")
    company.sync()
    assert company.readable("anna") == {"New", "Newer"}


def test_an_upload_during_the_sync_is_not_indexed_under_the_earlier_rights(company, wiki):
    page = wiki.pages["1"] = Page("Trips", files={"rates.txt": b"Nothing yet."})

    def upload():
        page.users, page.files_version = ["anna"], 2
        page.files["rates.txt"] = b"The code is ZEBRA77."
        yield None

    wiki.faults = {"download": upload()}
    report = company.sync()
    assert "ZEBRA77" not in company.found("boris", "code")
    assert "edited during the sync" in report.problems[0].cause
    assert company.sync().ok
    assert "ZEBRA77" in company.found("anna", "code")


def test_attachments_whose_files_are_lost_do_not_stop_the_sync(company, wiki):
    files = {f"lost{n}.txt": b"Text." for n in range(6)}
    wiki.pages = {"1": Page("Old", files=files), "2": Page("New")}
    wiki.faults = {"download": repeat(Answer(status=404))}
    report = company.sync()
    assert (report.failures, [p.kind for p in report.problems]) == ([], ["unread"] * 6)
    assert company.readable("anna") == {"Old", "New"}
    wiki.faults = {}
    company.clock.advance(DAY + 1)
    assert company.sync().added == 6


@pytest.mark.parametrize("name", ["rates.doc", "rates.xls"])
def test_an_office_file_that_is_html_is_told_from_a_login_page(company, wiki, name):
    wiki.pages = {"1": Page("Trips", files={name: b"<html><p>The rate is 700.</p></html>"})}
    wiki.faults = {"download": iter([LOGIN_PAGE])}
    assert "login form" in company.sync().problems[0].cause
    assert company.sync().ok
    assert "700" in company.found("anna", "rate")


@pytest.mark.parametrize("wiki", ["server"], indirect=True)
def test_a_page_deleted_during_the_listing_takes_no_other_with_it(company, wiki):
    wiki.configure(attachments=False)
    wiki.pages = {str(n): Page(f"Page {n}", "") for n in range(60)}
    company.sync()

    def delete():
        wiki.pages["3"].status = "trashed"
        yield None

    wiki.faults = {r"content\?.*start=[1-9]": delete()}
    report = company.sync()
    assert "Page 50" in company.readable("anna")
    assert "changed while it was listed" in report.failures[0]
    report = company.sync()
    assert (report.ok, report.removed, report.documents) == (True, 1, 59)


@pytest.mark.parametrize("refusal", [400, 403])
def test_a_group_outlasts_an_outage_but_not_a_refusal(company, wiki, refusal):
    wiki.pages = {"1": Page("Pay", groups=["HR team"]), "2": Page("Leave")}
    company.sync()
    wiki.faults = {"team/member": repeat(Answer(status=500))}
    assert company.sync().failures
    assert company.readable("anna") == {"Pay", "Leave"}
    wiki.faults = {"team/member": repeat(Answer(status=refusal))}
    assert "nobody counts as a member of HR team" in company.sync().failures[0]
    assert company.readable("anna") == {"Leave"}


def test_a_space_that_is_never_listed_costs_the_others_no_grace(company, wiki):
    wiki.pages = {"1": Page("Leave")}
    wiki.configure(spaces=["HR", "GONE"])
    wiki.faults = {"spaceKey=GONE": repeat(Answer(status=404))}
    company.sync()
    assert company.readable("anna") == {"Leave"}
    wiki.faults[r"content\?|/pages\?"] = repeat(Answer(status=500))
    company.clock.advance(DAY - 60)
    company.sync()
    assert company.readable("anna") == {"Leave"}
    company.clock.advance(60)
    assert "has not been listed for a day" in company.sync().problems[0].cause
    assert company.readable("anna") == set()


def test_an_outage_is_not_reported_as_an_empty_space(company, wiki):
    wiki.pages = {"1": Page("Leave")}
    company.sync()
    wiki.pages = {}
    emptied = company.sync().emptied
    wiki.faults = {r"content\?|/pages\?": repeat(Answer(status=500))}
    report = company.sync(allow_empty=True)
    assert ["HTTP 500" in failure for failure in report.failures] == [True]
    assert (report.emptied, list(company.documents())) == (emptied, ["HR/1"])


@pytest.mark.parametrize("wiki", ["cloud"], indirect=True)
def test_a_new_email_counts_while_another_space_cannot_be_listed(company, wiki):
    wiki.pages = {"1": Page("Leave")}
    wiki.configure(spaces=["HR", "GONE"])
    for owner in ("anna", "boris"):
        member = {"accountId": "id-7", "email": f"{owner}@corp.example"}
        wiki.faults = {"membersByGroupId": repeat(Answer({"results": [member]}))}
        company.sync()
        assert [name for name in ("anna", "boris") if company.readable(name)] == [owner]


def test_an_attachment_over_the_limit_is_not_downloaded(company, wiki):
    wiki.configure(source={"max_file_mb": 1})
    wiki.pages = {"1": Page("Trips", files={"log.txt": b"x" * (2 << 20)})}
    assert "larger than the limit" in company.sync().problems[0].cause
    assert not any("download" in request for request in wiki.requests)


def test_a_space_that_lists_nothing_is_hidden_at_once_and_comes_back(company, wiki):
    wiki.pages = {"1": Page("Leave")}
    company.sync()
    wiki.faults = {r"content\?|/pages\?": repeat(Answer({"results": []}))}
    assert "lists no documents" in company.sync().failures[0]
    assert company.readable("boris") == set()
    wiki.faults = {}
    assert (company.sync().embedded, company.readable("boris")) == (0, {"Leave"})


@pytest.mark.parametrize("wiki", ["cloud"], indirect=True)
def test_a_grant_that_lets_nobody_in_is_named_and_holds_up_nothing(company, wiki):
    wiki.pages = {"1": Page("Leave"), "2": Page("Old")}
    wiki.space_roles, wiki.space_groups = ["viewers"], ["HR team", "unlisted"]
    company.sync()
    del wiki.pages["2"]
    report = company.sync()
    assert [(p.path, p.kind) for p in report.problems] == [("HR", "hidden")]
    assert "group id-unlisted, role viewers" in report.problems[0].cause
    assert (report.failures, report.removed) == ([], 1)
    assert (company.readable("anna"), company.readable("boris")) == ({"Leave"}, set())


def test_throttling_is_waited_out(company, wiki):
    wiki.pages = {"1": Page("Leave", "")}
    asked = [(429, "0"), (403, "30"), (429, str(2**63)), *[(429, "0")] * 4]
    answers = [Answer(status=status, headers={"retry-after": wait}) for status, wait in asked]
    wiki.faults = {"restriction": iter(answers)}
    assert company.sync().ok
    assert (wiki.waits[1:3], min(wiki.waits) >= 0.25) == ([30, 120], True)


@pytest.mark.parametrize("wiki", ["server"], indirect=True)
def test_a_rate_limit_slows_a_sync_and_a_refusal_under_it_stays_a_refusal(company, wiki):
    wiki.pages = {str(n): Page(f"Page {n}", "") for n in range(20)}
    wiki.rate_limit = RateLimit(requests=10, seconds=1)
    assert (company.sync().ok, len(company.readable("anna"))) == (True, 20)
    assert wiki.rate_limit.refused

    wiki.rate_limit, wiki.waits = RateLimit(requests=1000, seconds=1), []
    wiki.faults = {r"/content/\d/restriction": repeat(Answer(status=403))}
    company.sync()
    assert (len(company.readable("anna")), wiki.waits) == (10, [])


@pytest.mark.parametrize("wiki", ["cloud"], indirect=True)
@pytest.mark.parametrize("ending", ["", "/wiki/"])
def test_a_scoped_token_goes_to_the_api_gateway_and_citations_to_the_site(company, wiki, ending):
    wiki.root = "/ex/confluence/cloud-id/wiki"
    wiki.pages = {"1": Page("Trips", files={"rates.txt": b"The rate is 700."})}
    wiki.configure(url=f"{wiki.url}/site", api_url=f"{wiki.url}/ex/confluence/cloud-id{ending}")
    assert company.sync().ok
    cited = {hit.url for hit in company.hits("anna", "trips rate")}
    assert cited == {f"{wiki.url}/site/pages/1", f"{wiki.url}/site/rates.txt"}
    with pytest.raises(ValueError, match="put this address in api_url"):
        ConfluenceSettings(url="https://api.atlassian.com/ex/confluence/cloud-id", spaces=["HR"])


@pytest.mark.parametrize("wiki", ["server"], indirect=True)
@pytest.mark.parametrize("group", ["HR/Payroll", "CORP\\hr"])
def test_a_group_with_a_slash_is_listed_or_named_and_costs_the_others_nothing(company, wiki, group):
    wiki.members[group] = ["anna"]
    wiki.pages = {"1": Page("Pay", groups=[group]), "2": Page("Leave")}
    assert (company.sync().ok, company.readable("anna")) == (True, {"Pay", "Leave"})
    wiki.is_recent = False
    (failure,) = company.sync().failures
    assert (group in failure, "slash" in failure) == (True, True)
    assert company.readable("anna") == {"Leave"}


@pytest.mark.parametrize("wiki", ["server"], indirect=True)
def test_an_account_that_may_not_list_members_is_told_so_and_not_to_check_its_token(company, wiki):
    wiki.pages = {"1": Page("Leave")}
    company.sync()
    wiki.is_admin = False
    assert "only a Confluence administrator" in company.sync().failures[0]
    assert company.readable("anna") == set()


@pytest.mark.parametrize("wiki", ["cloud"], indirect=True)
@pytest.mark.parametrize(
    ("granted", "readers"),
    [
        ({"space_classes": ["ALL_LICENSED_USERS"]}, ["anna", "boris"]),
        ({"space_classes": ["all-product-admins"]}, ["anna"]),
        ({"space_classes": ["jsm-project-admins"]}, []),
        ({"space_roles": ["viewer"]}, ["boris"]),
        ({"space_roles": ["admin"]}, ["anna"]),
    ],
)
def test_an_access_class_or_a_role_admits_its_people_and_no_others(company, wiki, granted, readers):
    wiki.pages, wiki.space_groups = {"1": Page("Leave")}, []
    wiki.access_groups["admin"] = ["HR team"]
    wiki.role_holders = {
        "viewer": [("USER", "id-boris")],
        "admin": [("ACCESS_CLASS", "all-product-admins")],
    }
    vars(wiki).update(granted)
    company.sync()
    assert [name for name in ("anna", "boris", "vera") if company.readable(name)] == readers


def test_a_wiki_that_goes_down_midway_is_not_asked_about_every_page(company, wiki):
    wiki.pages = {str(n): Page("Page") for n in range(200)}
    wiki.faults = {"restriction|attachment": repeat(BUSY)}
    assert any("stopped answering" in failure for failure in company.sync().failures)
    assert len(wiki.requests) < 100


def test_the_text_of_macros_is_kept_and_their_settings_are_not():
    def macro(name, inside, **settings):
        named = (f'<ac:parameter ac:name="{k}">{v}</ac:parameter>' for k, v in settings.items())
        return (
            f'<ac:structured-macro ac:name="{name}">{"".join(named)}{inside}</ac:structured-macro>'
        )

    def rich(text):
        return f"<ac:rich-text-body><p>{text}</p></ac:rich-text-body>"

    link = '<ac:link><ri:page ri:content-title="{}"/></ac:link>'
    code = "<ac:plain-text-body><![CDATA[if a < b && c]]></ac:plain-text-body>"
    body = (
        macro("code", code, language="python")
        + macro("info", rich("Mind&nbsp;this"), icon="false")
        + macro("include", "", page=link.format("Secret page"))
        + f'<p>See {link.format("Leave")} by <time datetime="2027-03-01"/>.</p>'
        + macro("expand", rich("A week"), title="How long?")
    )
    assert texts(".confluence", body) == [
        "if a < b && c",
        "Mind this",
        "See Leave by 2027-03-01.",
        "How long?",
        "A week",
    ]


@pytest.mark.parametrize(
    ("emoticon", "text"),
    [
        ('ac:name="cross"', "✗ Share your password"),
        ('ac:name="tick" ac:emoji-fallback=":check_mark:"', "✓ Share your password"),
        ('ac:name="blue-star" ac:emoji-fallback="❌"', "❌ Share your password"),
        ('ac:name="smile" ac:emoji-fallback=":smile:"', "Share your password"),
    ],
)
def test_a_tick_or_a_cross_keeps_its_meaning(emoticon, text):
    assert texts(".confluence", f"<p><ac:emoticon {emoticon} /> Share your password</p>") == [text]
