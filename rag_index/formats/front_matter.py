"""The YAML or TOML header of a text page, which may narrow its audience."""

import re
import tomllib
from dataclasses import dataclass, replace
from typing import Self

import yaml

from rag_index.access import principal
from rag_index.formats.content import Content, Unreadable, tidy

_OPENING = re.compile(r"\s*(---|\+\+\+)[^\S\n]*\n")
_KEY = r"^[ \t\"']*(?i:audiences?)[ \t\"']*[:=]"
_AUDIENCE = re.compile(_KEY, re.MULTILINE)
_RESTRICTION = re.compile(rf"{_KEY}\W*(?:(?i:group|user) ?:|staff(?! *\w))", re.MULTILINE)
_TOP_CHARS = 1000


@dataclass(frozen=True, slots=True)
class FrontMatter:
    fields: dict[str, object]
    body: str

    @classmethod
    def split(cls, text: str) -> Self:
        """A restriction that we fail to read must not open the page to the whole source."""
        page = cls._split(text)
        # A fence further down opens an example, but one at the very top was pasted with the page.
        top = _spaced(page.body.lstrip()[:_TOP_CHARS]).partition("\n```")[0]
        if "audience" not in page.fields and _RESTRICTION.search(top):
            raise Unreadable("its audience is not in front matter: open the page with a --- line")
        return page

    @classmethod
    def _split(cls, text: str) -> Self:
        if not (opening := _OPENING.match(text)):
            return cls({}, text)
        rest = text[opening.end() :]
        closing = re.search(rf"^(?:{re.escape(opening[1])}|\.\.\.)[^\S\n]*$", rest, re.MULTILINE)
        header = _spaced(rest[: closing.start()] if closing else rest.partition("\n\n")[0])
        fields = _parse(header, is_toml=opening[1] == "+++") if closing else None
        if len(_AUDIENCE.findall(header)) > ("audience" in (fields or {})):
            raise Unreadable("its front matter is malformed, so its audience is unknown")
        if closing and fields is not None:
            return cls(fields, rest[closing.end() :])
        return cls({}, text)

    def string(self, key: str) -> str:
        value = self.fields.get(key)
        return tidy(value) if isinstance(value, str) else ""

    def applied_to(self, content: Content) -> Content:
        draft, published = (str(self.fields.get(key)).lower() for key in ("draft", "published"))
        return replace(
            content,
            blocks=() if draft == "true" or published == "false" else content.blocks,
            title=self.string("title") or content.title,
            permalink=self.string("permalink"),
            readers=_readers(self.fields["audience"]) if "audience" in self.fields else None,
        )


def _spaced(text: str) -> str:
    """Text pasted from a web page has no-break spaces, which YAML takes for letters."""
    return text.replace("\u00a0", " ")


def _parse(header: str, *, is_toml: bool) -> dict[str, object] | None:
    try:
        # The base loader leaves `title: No` and `title: 1.10` as they were typed.
        fields = tomllib.loads(header) if is_toml else yaml.load(header, yaml.BaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError):
        return None
    if not isinstance(fields, dict):
        return None
    return {str(key).casefold(): value for key, value in fields.items()}


def _readers(value: object) -> tuple[str, ...]:
    names = re.split("[,;]", value) if isinstance(value, str) else value
    try:
        readers = tuple(map(_principal, names if isinstance(names, list) else [names]))
    except ValueError as error:
        raise Unreadable(f"the audience in its front matter is unknown: {error}") from error
    if not readers:
        raise Unreadable("the audience in its front matter is empty")
    return readers


def _principal(item: object) -> str:
    if isinstance(item, dict) and len(item) == 1:  # What YAML makes of `- group: hr`.
        [(kind, name)] = item.items()
        item = f"{kind}:{name}" if isinstance(name, str) else None
    if not isinstance(item, str):
        raise ValueError("it must be a list of principals")
    return principal(item)
