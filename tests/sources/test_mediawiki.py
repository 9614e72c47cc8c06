"""Against a real MediaWiki, on SQLite."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from rag_index.sources import Rules
from rag_index.sources.mediawiki import MediaWiki
from rag_index.sources.web import Web
from tests.sources.servers import accepting
from tests.support.processes import free_port

HOME = Path("/usr/share/mediawiki")
ADMIN_PASSWORD = "a long password for tests"
BOT_PASSWORD = "0123456789abcdefghijklmnopqrstuv"
LEAVE = """Отпуск длится {{Days}}.
== Суточные ==
{| class="wikitable"
! Город !! Сумма
|-
| Казань || 700
|}"""

pytestmark = [
    pytest.mark.skipif(not (HOME.exists() and shutil.which("php")), reason="no MediaWiki"),
    pytest.mark.xdist_group("mediawiki"),
]


class Wiki:
    """A private wiki, and its administrator's session."""

    def __init__(self, api, client):
        self.api, self.client = api, client
        token = self.call(action="query", meta="tokens", type="login")["query"]["tokens"]
        self.call(
            action="login", lgname="Admin", lgpassword=ADMIN_PASSWORD, lgtoken=token["logintoken"]
        )
        self.token = self.call(action="query", meta="tokens")["query"]["tokens"]["csrftoken"]

    def call(self, **form):
        reply = self.client.post(self.api, data=form | {"format": "json"}).json()
        assert "error" not in reply, reply
        return reply

    def edit(self, title, text):
        self.call(action="edit", title=title, text=text, token=self.token)


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("wiki"), free_port()
    settings = folder / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments):
        command = ["php", HOME / "maintenance" / script, *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)

    maintain(
        "install.php",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath="),
        *(f"--server=http://127.0.0.1:{port}", f"--pass={ADMIN_PASSWORD}", "Corp", "Admin"),
    )
    with settings.open("a") as file:
        file.write(f"$wgCacheDirectory = '{folder}'; $wgGroupPermissions['*']['read'] = false;\n")
        file.write("$wgJobRunRate = 10; $wgPingback = false;\n")
    maintain("createBotPassword.php", "--appid=index", "--grants=basic", "Admin", BOT_PASSWORD)
    server = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", HOME]
    with (
        accepting(server, port, env=environment),
        httpx.Client(trust_env=False, timeout=60) as client,
    ):
        wiki = Wiki(f"http://127.0.0.1:{port}/api.php", client)
        wiki.run_jobs = lambda: maintain("runJobs.php")
        wiki.edit("Template:Days", "28 дней")
        wiki.edit("Отпуск", LEAVE)
        wiki.edit("Каникулы", "#REDIRECT [[Отпуск]]")
        wiki.edit("Old VPN", "Use the old VPN.")
        wiki.edit("Help:Pay", "Pay comes on the fifth.")
        yield wiki


def configure(company, wiki, **keys):
    source = {"namespace": "wiki", "audience": ["staff"], "narrow": {"12": ["group:hr"]}}
    company.configure(source | {"mediawiki": {"url": wiki.api, "namespaces": [0, 12], **keys}})


def test_pages_follow_the_wiki_through_template_edits_and_deletions(company, wiki, monkeypatch):
    monkeypatch.setenv("MEDIAWIKI_PASSWORD", BOT_PASSWORD)
    configure(company, wiki, username="Admin@index")
    assert company.sync().ok
    assert company.readable("boris") == {"Main Page", "Отпуск", "Old VPN"}
    assert "Help:Pay" in company.readable("anna")
    hit = company.hits("boris", "Суточные в Казани")[0]
    assert "Город: Казань; Сумма: 700" in hit.text
    assert httpx.URL(hit.url).fragment == "Суточные"

    time.sleep(1)  # The wiki keeps its times in whole seconds.
    wiki.edit("Template:Days", "31 день")
    wiki.call(action="delete", title="Old VPN", token=wiki.token)
    wiki.run_jobs()
    report = company.sync()
    assert (report.updated, report.removed) == (1, 1)
    assert "31 день" in company.found("boris", "Сколько длится отпуск?")

    configure(company, wiki)
    assert "the wiki is private" in company.sync().failures[0]
    monkeypatch.setenv("MEDIAWIKI_PASSWORD", BOT_PASSWORD[::-1])
    configure(company, wiki, username="Admin@index")
    assert "refused the login" in company.sync().failures[0]
    assert len(company.documents()) == 3


def test_a_listing_is_continued_to_its_end(wiki):
    def titles(batch):
        source = MediaWiki(Web(wiki.client), wiki.api, [0], Rules(["staff"]), batch=batch)
        return sorted(entry.title for entry in source.entries("0"))

    assert titles(1) == titles("max")
    assert len(titles(1)) > 1
