"""Seeing through invisible characters and letters borrowed from another alphabet."""

import unicodedata

import regex

# Format characters, variation selectors and the "blank" letters, such as the Hangul filler.
INVISIBLE = r"\p{Cf}\p{Default_Ignorable_Code_Point}"

_NOT_DRAWN = regex.compile(rf"[{INVISIBLE}\p{{M}}]")
_ONE_ALPHABET = regex.compile(r"[a-z\P{L}]*+|[а-яіїєґ\P{L}]*+")

# Each Latin letter with what can pass for it. Capitals are listed where only they do.
_TWINS = {
    "a": "аαɑᴀ",
    "b": "вβʙ",
    "c": "сϲςᴄ",
    "d": "ԁᴅ",
    "e": "еεᴇ",
    "f": "ꜰ",
    "g": "ɡɢԍ",
    "h": "нһʜΗ",
    "i": "іιıɪɩӏ",
    "j": "јȷᴊ",
    "k": "кκᴋ",
    "l": "ʟ",
    "m": "мᴍΜ",
    "n": "ηոɴΝ",
    "o": "оοօᴏ",
    "p": "рρᴘ",
    "q": "ԛ",
    "r": "ʀ",
    "s": "ѕꜱ",
    "t": "тτᴛ",
    "u": "υսᴜ",
    "v": "νѵᴠ",
    "w": "ԝωᴡ",
    "x": "хχ",
    "y": "уүγʏΥ",
    "z": "ᴢΖ",
}
_TO_LATIN = {ord(twin): letter for letter, twins in _TWINS.items() for twin in twins}


def mixes_alphabets(word: str) -> bool:
    """Whether a normalised word is neither plain Latin nor Cyrillic.

    Only such a word should be compared by its looks, or "bot" would be «вот».
    """
    return _ONE_ALPHABET.fullmatch(word) is None


def skeleton(text: str) -> str:
    """A form shared by texts that look alike. It is for comparing, not for showing."""
    # Marks go first too, since normalising a long run of them takes quadratic time.
    bare = _NOT_DRAWN.sub("", unicodedata.normalize("NFKD", _NOT_DRAWN.sub("", text)))
    return bare.translate(_TO_LATIN).casefold().translate(_TO_LATIN)
