"""Logs: one JSON object a line, or plain text for a terminal.

Pass ids and timings as `extra`. An exception is logged as its type and frames, never its message,
because messages quote the values that caused them: a question, a row, a URL with a token.
"""

import json
import logging
import sys
import traceback
from typing import Literal, TextIO

from gateway.runtime import iso_time

LogFormat = Literal["json", "text"]

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}

# Below WARNING these print URLs, whose paths and queries hold tokens, or bound SQL values.
_TALKATIVE = ("uvicorn.access", "httpx", "httpcore", "sqlalchemy", "alembic", "psycopg")


class JsonFormatter(logging.Formatter):
    """One line for a log collector."""

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record), default=str)


class TextFormatter(logging.Formatter):
    """One line for a person."""

    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        head = "{time} {level:<7} {message}".format_map(entry)
        # Values are JSON, so a line break in an id cannot forge a second line.
        fields = [
            f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
            for key, value in entry.items()
            if key not in {"time", "level", "logger", "message"}
        ]
        return " ".join([head, *fields])


def configure(level: str = "info", style: LogFormat = "json", stream: TextIO | None = None) -> None:
    """Send all logging to one stream, standard error by default. Give uvicorn `log_config=None`."""
    handler = logging.StreamHandler(stream or sys.stderr)
    handler.setFormatter(JsonFormatter() if style == "json" else TextFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in (*_TALKATIVE, "pymorphy3"):
        logging.getLogger(name).setLevel(logging.WARNING)


def _entry(record: logging.LogRecord) -> dict[str, object]:
    entry: dict[str, object] = {
        "time": iso_time(record.created),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage().strip(),
    }
    entry |= {key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS}
    if record.exc_info and (error := record.exc_info[1]):
        if record.name == "asyncio":
            # It prints the failed task, exception message included, after the first line.
            entry["message"] = record.getMessage().partition("\n")[0]
        entry["exception"] = _chain(error)
    return entry


def _chain(error: BaseException) -> list[dict[str, object]]:
    """The exception and those behind it, outermost first."""
    errors = [error]
    for known in errors:
        members = known.exceptions if isinstance(known, BaseExceptionGroup) else ()
        behind = (*members, known.__cause__ or known.__context__)
        errors.extend(other for other in behind if other is not None and other not in errors)
    return [
        {
            "type": f"{type(known).__module__}.{type(known).__qualname__}",
            "frames": [
                f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(known.__traceback__)
            ],
        }
        for known in errors
    ]
