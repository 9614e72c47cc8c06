"""Every word that people read, from the TOML files beside this one.

A text is a pair, [English, Russian], and `{name}` in it is filled in. In the console, forms divided
by `|` agree with the number `{n}`: two in English (1, 2), three in Russian (1, 2, 5).
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

from rag_index.text import Language

LANGUAGES: tuple[Language, ...] = ("en", "ru")


def say(key: str, language: Language, /, **values: object) -> str:
    return catalog(language)[key].format(**values)


@cache
def catalog(language: Language) -> dict[str, str]:
    """By dotted key, such as `reply.held`."""
    files = (file for file in resources.files(__name__).iterdir() if file.name.endswith(".toml"))
    pairs = (pair for file in files for pair in _pairs(tomllib.loads(file.read_text("utf-8"))))
    return {key: pair[LANGUAGES.index(language)] for key, pair in pairs}


def _pairs(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _pairs(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
