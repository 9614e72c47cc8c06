"""The words that a search matches on."""

import re

from rag_index.text.forms import stem, words

_MAX_WORD_CHARS = 40  # longer ones are hashes and encoded data; their start tells them apart
_ACRONYM = re.compile(r"\b[A-ZА-Я]{2,3}\b")
_DOTTED = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){1,4}(?!\d)")

STOP_WORDS = frozenset(
    words(
        """
        a about am an and any are as at be been being but by can could d did do does for from had
        has have he her his how i if in into is it its ll m many may me much my of on or our re s
        shall she should so some t than that the their them then there these they this those to
        us ve was we were what when where which who whom whose why will with would you your
        а бы был была были было быть в вам вас ваш во вы где да для до его ее ей если есть еще же
        за зачем и из или им их к как какая какие каким какими каких каков какова каково каковы
        какого какое какой каком какому какую кем ко когда кого ком кому которая которого которое
        которой котором которые который которых кто куда ли меня мне мной могу можно мое моей мои
        мой моя мы на нам нас наш но о об он она они оно от по почему при про с свой сколько со так
        такое там то тут ты у уже чего чем чему что чтобы эта эти это этого этой этом этот я
        """
    )
)


def terms(text: str) -> list[str]:
    """The stems of all but stop words. In capitals those are names: IT, US, ПО."""
    acronyms = () if text.isupper() and " " in text else set(map(str.lower, _ACRONYM.findall(text)))
    found = [
        stem(word[:_MAX_WORD_CHARS])
        for word in words(text)
        if word not in STOP_WORDS or word in acronyms
    ]
    # Clause 4.2 is not clause 2.4. A term holds only letters and digits.
    return found + [number.replace(".", "x") for number in _DOTTED.findall(text)]
