"""Tick boxes, which read the same in every format."""

# Older forms draw them with letters of this font, which Office also files under U+F000.
_WINGDINGS = {0x6F: "☐", 0x71: "☐", 0x72: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑"}
_WINGDINGS |= {0xFB: "✗", 0xFC: "✓"}
_WINGDINGS |= {0xF000 + code: sign for code, sign in _WINGDINGS.items()}


def box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def in_font(text: str, font: str) -> str:
    """The signs that `text` shows in a font."""
    is_sign = len(text.strip()) == 1 and font.lower().endswith(("wingdings", "wingdings-regular"))
    return text.translate(_WINGDINGS) if is_sign else text
