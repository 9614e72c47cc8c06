"""Reading `gateway.toml`."""

import tomllib
import unicodedata
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gateway.config.settings import Settings
from gateway.errors import ConfigError
from rag_index.formats.content import Unreadable
from rag_index.formats.decoding import decode


def load(path: Path) -> Settings:
    try:
        table = tomllib.loads(unicodedata.normalize("NFC", decode(path.read_bytes())))
        context = {"folder": path.absolute().parent, "saved_at": path.stat().st_mtime}
        return Settings.model_validate(table, context=context)
    except FileNotFoundError as error:
        raise ConfigError(f"{path} not found: run `agil-gateway init`, or pass --config") from error
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except (Unreadable, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise ConfigError(f"{path} needs mending:{problems}") from None  # The cause shows values.


def _describe(problem: ErrorDetails) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    known = {"extra_forbidden": "unknown key", "missing": "this key is required"}
    message = known.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{key.lstrip('.')}: {message}" if key else message
