"""The manual cannot drift from the code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gateway.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_settings_reference_is_current():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/settings_reference.py"])
    assert written.decode() == (ROOT / "docs/settings.md").read_text(), "run `make docs`"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_manual(command):
    assert any(f"agil-gateway {command}" in page.read_text() for page in PAGES)


def test_links_lead_to_pages_and_every_page_is_linked():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"]\((?!https?:|#)([^)#]+)", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert [page for page in PAGES[1:] if page.resolve() not in linked] == []


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+\.(?:py|toml))`", (ROOT / "docs/architecture.md").read_text())
    missing = [n for n in named if not ((ROOT / n).exists() or (ROOT / "gateway" / n).exists())]
    assert (len(named) > 25, set(missing)) == (True, {"gateway.toml"})
