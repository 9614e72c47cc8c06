import json
import os

import pytest

from gateway.config import Settings, load, secret
from gateway.errors import ConfigError
from rag_index.understanding import Glossary

SMALLEST = '[[tenants.acme.sources]]\nnamespace = "кадры"\npath = "docs"\naudience = ["staff"]\n'
BEARER_ONLY = '[tenants.acme.auth]\nbearer_only = true\nbearer_keys = ["KEY"]\n'
GLOSSARY = "[tenants.acme.glossary]\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "gateway.toml").write_text(text, encoding)
        os.utime(tmp_path / "gateway.toml", (0, 0))
        return load(tmp_path / "gateway.toml")

    return save


def test_relative_paths_start_at_the_file(saved, tmp_path):
    settings = saved(SMALLEST)
    assert settings.data_dir == tmp_path / "data"
    assert settings.tenants["acme"].sources[0].path == tmp_path / "docs"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_from_windows_reads_like_a_clean_one(saved, encoding):
    assert saved(SMALLEST.replace("\n", "\r\n"), encoding) == saved(SMALLEST)


@pytest.mark.parametrize(
    "entry",
    [
        '"кит, пак" = "комплект, набор"',
        '"кит; пак" = "комплект; набор;"',
        '"кит / пак" = "комплект,, набор"',
        '"кит,пак" = ["комплект", "набор"]',
    ],
)
def test_a_glossary_entry_may_list_its_words_in_any_usual_way(saved, entry):
    glossary = Glossary(saved(GLOSSARY + entry).tenants["acme"].glossary)
    assert glossary.find("где пак") == {"пак": ("комплект", "набор")}


def test_keys_may_be_in_any_case(saved):
    assert saved(SMALLEST.replace("audience", "Audience")) == saved(SMALLEST)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALLEST + "reveiw = 'risk'", r"tenants.acme.sources\[0].reveiw: unknown key"),
        (SMALLEST.replace('audience = ["staff"]', ""), "audience: this key is required"),
        (SMALLEST.replace('"staff"', '"hr"'), "group:NAME"),
        (SMALLEST * 2, "give each its own name"),
        ("[tenants.acme.auth]\nhmac_secrets = []", "hmac_secrets is empty"),
        ("[tenants.acme.auth]\nknowledge.bearer_only = true", "needs bearer_keys"),
        (BEARER_ONLY + "knowledge.bearer_keys = []", "knowledge: bearer_only needs bearer_keys"),
        (
            BEARER_ONLY + "hmac_secrets = []\nanalysis = { bearer_only = false, bearer_keys = [] }",
            "analysis: hmac_secrets is empty",
        ),
        (GLOSSARY + '"кит" = ""', "glossary.кит: give a word"),
        (GLOSSARY + '"кит, ?" = "комплект"', "glossary.кит, .*: give a word"),
        (SMALLEST + 'name = "Staff handbook"', 'name: use only letters.*"staff-handbook"'),
        (SMALLEST + "reveiw = 'risk'", "did you mean review"),
        (SMALLEST + "trust_user_ids = true", r"it belongs under \[tenants.NAME]"),
        (SMALLEST + "public_url = 'https://ai.example'", "it belongs above all tables"),
        (SMALLEST.replace('["staff"]', '"staff"'), "audience: write a list"),
        (SMALLEST.replace('["staff"]', "[]"), "audience: it must not be empty"),
        (SMALLEST.replace("[[", "[").replace("]]", "]"), "double brackets"),
        (SMALLEST.replace('"docs"', '"~nobody7/docs"'), "path: the user after ~ has no home"),
        (SMALLEST.replace('"docs"', "5"), "path: write a path"),
        (SMALLEST + "[search]\ndevice = 'gpu'", "device: write auto, cpu"),
        (SMALLEST + "[tenants.acme.ldap]\nurl = 'dc.corp'", "url: write ldaps://HOST"),
        (SMALLEST + "[tenants.acme.ldap]\nurl = 'ldap://dc:x'", "url: write ldaps://HOST"),
        ("public_url = 'ai.corp.example'\n" + SMALLEST, "public_url: give a full address"),
        (SMALLEST.replace('"docs"', "«docs»"), "line 3.*straight"),
        (SMALLEST.replace('"docs"', "docs"), "line 3.*Put text in"),
        (SMALLEST.replace("docs", r"C:\Users"), "line 3.*single quotes"),
        (SMALLEST.replace("acme", "рога"), "line 1.*non-Latin"),
        (SMALLEST + "push = False", "line 5.*lower case"),
        (SMALLEST + "sync_minutes = 0,5", "line 5.*with a point"),
        (SMALLEST + "review: 'risk'", "line 5.*KEY = VALUE"),
        (SMALLEST + "path = 'other'", "given twice"),
        (SMALLEST.replace("path = ", "path =\xa0"), "line 3.*no-break"),
        ("```toml\n" + SMALLEST, "line 1.*Remove this line"),
        ("data_dir = ", "line 1|end of document"),
        ("", "tenants: this key is required"),
    ],
)
def test_a_mistake_is_named(saved, text, message):
    with pytest.raises(ConfigError, match=message):
        saved(text)


def test_no_setting_can_answer_a_mistake_with_a_regular_expression():
    assert '"pattern":' not in json.dumps(Settings.model_json_schema())


def test_a_secret_pasted_into_the_file_is_refused_and_not_repeated(saved):
    with pytest.raises(ConfigError, match="NAME of an environment variable") as error:
        saved("[tenants.acme.auth]\nhmac_secrets = ['s3cret-value']")
    assert "s3cret" not in str(error.value)


def test_a_secret_may_come_from_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_KEY_FILE", str(tmp_path / "key"))
    with pytest.raises(ConfigError, match="SOME_KEY_FILE: cannot read"):
        secret("SOME_KEY")
    (tmp_path / "key").write_text("value\r\n")
    assert secret("SOME_KEY") == "value"
