"""An installation to put under load: one question set's documents, readable by everyone."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TENANT = "load"
SECRET = "a secret for this benchmark"

_CONFIG = f"""
[review]
threshold = 1000
max_open_per_room = 1000000
max_open_per_tenant = 1000000

[[tenants.{TENANT}.sources]]
namespace = "docs"
path = "docs"
audience = ["everyone"]
"""


@dataclass(frozen=True)
class Site:
    config: Path
    env: dict[str, str]
    questions: list[str]

    def command(self, *arguments: str, stdin: str | None = None) -> str:
        line = [sys.executable, "-m", "gateway", *arguments]
        env = self.env | {"GATEWAY_CONFIG": str(self.config)}
        done = subprocess.run(line, env=env, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{arguments} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def reviewer(self, name: str = "admin") -> dict[str, str]:
        """Add an admin, and return the headers of their API calls."""
        self.command("users", "add", name, "--role", "admin", "--tenant", TENANT)
        return {"authorization": f"Bearer {self.command('users', 'token', name).strip()}"}


def empty(folder: Path, *, review: str = "risk", more: str = "", **env: str) -> Site:
    """With no documents yet. `more` is TOML to add."""
    (folder / "docs").mkdir(parents=True)
    config = folder / "gateway.toml"
    config.write_text(f'{_CONFIG}review = "{review}"\n{more}', "utf-8")
    return Site(config, environment(**env), [])


def install(folder: Path, data: Path, **options: str) -> Site:
    """With the `docs.jsonl` and `questions.jsonl` of `data`."""
    site = empty(folder, **options)
    for number, row in enumerate(_rows(data / "docs.jsonl")):
        (folder / f"docs/{number}.md").write_text(f"# {row['title']}\n\n{row['text']}\n", "utf-8")
    site.questions.extend(row["question"] for row in _rows(data / "questions.jsonl"))
    return site


def environment(**variables: str) -> dict[str, str]:
    """The benchmark's own: a gateway that this shell is set up for must not be touched."""
    ours = ("AGIL_LLM_", "GATEWAY_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"AGIL_AI_AGENT_HMAC_SECRET": SECRET, "GATEWAY_METRICS_TOKEN": SECRET} | variables


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
