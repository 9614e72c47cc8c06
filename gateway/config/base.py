"""What all sections of the configuration share."""

import os
import re
import ssl
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    model_validator,
)

from gateway.errors import ConfigError, is_text
from rag_index.access import principal


class Section(BaseModel):
    """A table of `gateway.toml`. Field docstrings become the settings reference."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        folded = {key.lower(): value for key, value in table.items()}
        return folded if len(folded) == len(table) else table  # Given twice: one is then unknown.


def shaped(pattern: str, advice: str) -> AfterValidator:
    """For text of a fixed form. Whoever mistypes it is shown the advice, not the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    if "\0" in str(path):
        raise ValueError("a path cannot hold a zero byte")
    try:
        return folder / path.expanduser()
    except RuntimeError:
        raise ValueError("the user after ~ has no home folder: give the full path") from None


def _from_the_file(path: Path, info: SerializationInfo) -> str:
    folder: Path | None = (info.context or {}).get("folder")
    return str(path.relative_to(folder) if folder and path.is_relative_to(folder) else path)


LocalPath = Annotated[
    Path, AfterValidator(beside_the_file), PlainSerializer(_from_the_file, when_used="json")
]
"""Relative paths start at the configuration file."""

Principals = Annotated[list[Annotated[str, AfterValidator(principal)]], Field(min_length=1)]
"""One list of an audience."""


def _variable_name(name: str) -> str:
    if not name.isidentifier() or name != name.upper():
        raise ValueError("give the NAME of an environment variable here, not the secret itself")
    return name


SecretName = Annotated[str, AfterValidator(_variable_name)]
"""The environment variable that holds a secret. Read it with `secret`."""


def encrypted(url: str) -> str:
    """For an address that is sent a secret. Plain HTTP will do only within this machine."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise ValueError("must be an address that starts with https://")
    return url


def secret(name: str) -> str | None:
    """The variable `name`, or the content of the file that `name`_FILE points to."""
    if value := os.environ.get(name):
        if not is_text(value):
            raise ConfigError(f"the variable {name} is not UTF-8 text")
        return value
    if not (file := os.environ.get(f"{name}_FILE")):
        return None
    try:
        return Path(file).read_text("utf-8-sig").strip() or None
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise ConfigError(f"{name}_FILE: cannot read {file}: {cause}") from error


def required_secret(name: str) -> str:
    if (value := secret(name)) is None:
        raise ConfigError(f"set the environment variable {name}, or {name}_FILE to a file with it")
    return value


class OutboundSettings(Section):
    """Connections to models, wikis, directories and webhooks."""

    ca_file: LocalPath | None = None
    """A company certificate authority (PEM) to trust besides the system's."""
    use_proxy_variables: bool = False
    """Obey `HTTP_PROXY` and its kin."""

    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if self.ca_file:
            try:
                context.load_verify_locations(self.ca_file)
            except OSError as error:
                raise ConfigError(f"outbound.ca_file: {self.ca_file}: {error}") from error
        return context

    def httpx_options(self) -> dict[str, Any]:
        """Keyword arguments for every `httpx` client."""
        return {"verify": self.tls(), "trust_env": self.use_proxy_variables}
