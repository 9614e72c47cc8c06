import json
import logging

import pytest

from gateway.logs import JsonFormatter, TextFormatter


def record(**fields):
    return logging.makeLogRecord(
        {"name": "gateway", "levelname": "INFO", "msg": "request"} | fields
    )


def test_extra_fields_become_keys():
    entry = json.loads(JsonFormatter().format(record(tenant="acme", ms=1.5)))
    assert entry.pop("time").endswith("+00:00")
    assert entry == {
        "level": "info",
        "logger": "gateway",
        "message": "request",
        "tenant": "acme",
        "ms": 1.5,
    }


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_an_id_cannot_forge_a_line(formatter):
    assert "\n" not in formatter.format(record(request_id="a\nERROR b"))


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_exceptions_show_types_and_frames_but_no_messages(formatter):
    try:
        try:
            int("private words")
        except ValueError as error:
            raise ExceptionGroup("private words", [KeyError("private words")]) from error
    except ExceptionGroup as group:
        line = formatter.format(record(exc_info=(type(group), group, group.__traceback__)))
    assert all(
        word in line for word in ("ExceptionGroup", "KeyError", "ValueError", "test_logs.py")
    )
    assert "private words" not in line
