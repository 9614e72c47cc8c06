"""Tags of site generators (Liquid, Hugo, MkDocs and others), reduced to what a reader sees."""

import re
from html import escape

_VERBATIM = re.compile(
    r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|`[^`\n]{1,300}`"
    r"|\{%-?\s*raw\s*-?%\}(?P<raw>.*?)(?:\{%-?\s*endraw\s*-?%\}|\Z)"
    r"|(?P<comment>\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)"
    r"|\{/\*\s.{0,2000}?\*/\})",
    re.MULTILINE | re.DOTALL,
)
_KEPT = re.compile("\0(\\d+)\0")
_RAW_MARK = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")

_SHORTCODE = re.compile(r"\{\{[<%]([^{}]{0,600})[>%]\}\}|\{%([^{}]{0,600})%\}")
_SILENT = re.compile(r"[-\s]*(?:include|render|assign|if|elsif|unless|case|when|for|im|\w*icon)")
_QUOTED = re.compile(r'"([^"]*)"')
_VARIABLE = re.compile(r"\{\{\s*(page|site|base)\.([\w.]+)[^{}]{0,200}\}\}")
_CLOSERS = '"] \t'
_CALLOUT = re.compile(
    r"^([ \t]*)(?::::+|!!!|\?\?\?\+?)(?:[ \t]*[a-z-]+\b|(?=[ \t]*$))[ \t\"\[]*(.*)$", re.MULTILINE
)

_CALL = re.compile(
    r"\{(heading|linkto|var|const|counter|include|includetag|ifn?def|caption|video|cut|tab)"
    r"\(([^{}\n]{0,600}?)\)(?:\[([^{}\n]{0,600})\])?\}"
)
_ELSE_BRANCH = re.compile(
    r"\{/ifdef\}\s{0,20}\{ifndef\([^{}]{0,200}\)\}.{0,5000}?\{/ifndef\}", re.S
)
_MARK = re.compile(
    r"\{/?(?:note(?::\w+)?|tabs)\}|\{/(?:ifn?def|includetag|caption)\}|^[ \t]*(?:\|===|\[cols=.*)$",
    re.MULTILINE,
)
# A folded section's title stands between \1 and \2 until the calls inside it are expanded.
_FOLD = re.compile("^([ \t]*)(?:\1(.*)\2|\\{/(?:cut|tab)\\})", re.MULTILINE)


def expand(text: str, fields: dict[str, object]) -> str:
    """Code is left alone. Included files are not inlined: they have their own audience."""
    kept: list[str] = []

    def keep(match: re.Match[str]) -> str:
        if match["comment"]:
            return ""
        kept.append(_RAW_MARK.sub("", match[0]))
        return f"\0{len(kept) - 1}\0"

    def variable(match: re.Match[str]) -> str:
        value = fields.get(match[2]) if match[1] == "page" else None
        return value if isinstance(value, str) and len(value) < 300 and value.isprintable() else ""

    text = _VERBATIM.sub(keep, re.sub("[\0-\2]", "", text))
    text = _SHORTCODE.sub(_shortcode, _VARIABLE.sub(variable, text))
    text = _CALLOUT.sub(lambda match: f"\n{match[1]}{match[2].rstrip(_CLOSERS)}\n", text)
    text = _MARK.sub("", _ELSE_BRANCH.sub("", text))
    for _ in range(3):  # Calls nest, and the pattern finds only the innermost.
        text = _CALL.sub(_call, text)
    text = _FOLD.sub(_fold, text)
    return _KEPT.sub(lambda match: kept[int(match[1])], text)


def _shortcode(match: re.Match[str]) -> str:
    """Its last argument that is not a path is most often the text that it shows."""
    tag = match[1] or match[2] or ""
    if _SILENT.match(tag) or match.string.endswith("](", 0, match.start()):
        return ""
    return next((text for text in reversed(_QUOTED.findall(tag)) if "/" not in text), "")


def _call(match: re.Match[str]) -> str:
    name, argument = match[1], match[2]
    options = dict(re.findall(r"(\w+)=([^;]*)", match[3] or ""))
    match name:
        case "heading":
            title = argument.lstrip(". ")  # What is left of a counter.
            return f"{title} {{#{options['id']}}}" if "id" in options else title
        case "linkto":
            return str(options.get("text", "")).replace("%text", "").replace("%number", "")
        case "var" | "caption":
            return argument
        case "cut" | "tab":
            return f"\1{argument}\2"
    return ""


def _fold(match: re.Match[str]) -> str:
    indent, title = match.groups()
    tag = "</details>" if title is None else f"<details><summary>{escape(title)}</summary>"
    return f"\n{indent}{tag}\n\n{indent}"
