"""The people of a meeting, by every name that they may be called."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from gateway.analysis.notes.grammar import first_name
from gateway.analysis.speech import fold
from rag_index.text import words
from rag_index.text.terms import STOP_WORDS

_SHORT_NAMES = (
    "александр саша шура саня, александра саша шура, алексей леша, анастасия настя, анна аня, "
    "артем тема, борис боря, вадим вадик, валентина валя, валерий валера, валерия лера, "
    "василий вася, виктор витя, виктория вика, владимир вова володя, владислав влад, "
    "вячеслав слава, галина галя, геннадий гена, георгий гоша жора, григорий гриша, даниил даня, "
    "дарья даша, дмитрий дима митя, евгений женя, евгения женя, екатерина катя, елена лена, "
    "елизавета лиза, иван ваня, ирина ира, константин костя, ксения ксюша, леонид леня, "
    "любовь люба, людмила люда мила, максим макс, маргарита рита, мария маша, михаил миша, "
    "надежда надя, наталья наталия наташа, николай коля, ольга оля, павел паша, петр петя, "
    "роман рома, светлана света, сергей сережа, софья софия соня, станислав стас, татьяна таня, "
    "федор федя, юлия юля, юрий юра, "
    "alexander alex, alexandra alex, andrew andy, anthony tony, benjamin ben, catherine kate, "
    "daniel dan, david dave, edward ed, elizabeth liz beth, james jim, christopher chris, "
    "jennifer jen, jonathan jon, joseph joe, katherine kate katie, matthew matt, michael mike, "
    "nicholas nick, olga olya, peter pete, rebecca becky, richard rick, robert bob rob, "
    "samuel sam, samantha sam, stephen steve, steven steve, susan sue, thomas tom, william bill"
)
_SPELLINGS = "a,b,v,g,d,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya"
_LATIN = dict(enumerate(_SPELLINGS.split(","), ord("а")))


@lru_cache(maxsize=50_000)
def _sound(name: str) -> str:
    """The same for «Мария», "Maria" and "Mariya": accounts are often named in Latin letters."""
    return re.sub("[iyj]+", "i", name.translate(_LATIN).replace("x", "ks"))


_CALLED = {
    _sound(full): [_sound(name) for name in short]
    for full, *short in map(str.split, _SHORT_NAMES.split(","))
}

_WORD = re.compile(r"[^\W\d_]{2,30}")
_COMMON = STOP_WORDS | frozenset(
    words(
        """
        okay ok well right yes yeah no now also great good sure fine thanks sorry please guys team
        folks everyone everybody all first second next finally actually anyway alright hey hi hello
        um uh oh look listen someone somebody nobody monday tuesday wednesday thursday friday today
        tomorrow otherwise meanwhile basically however perfect cool agreed understood again plus yep
        mm hmm lastly exactly true maybe obviously meantime done excellent nice wait
        """
    )
)


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    name: str
    """The participant's own name, or the name as spoken if it fits nobody or several."""
    certain: bool
    """False for a mere capital letter, which a company or a product has too."""


class SpeakerNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._by_sound: dict[str, set[str]] = {}
        for name in names:
            for word in _WORD.findall(fold(name))[:3]:
                for sound in (_sound(word), *_CALLED.get(_sound(word), ())):
                    self._by_sound.setdefault(sound, set()).add(name)

    def __contains__(self, word: str) -> bool:
        return _sound(word) in self._by_sound

    def mentions(self, text: str) -> Iterator[Mention]:
        """Some recognisers write no capitals; then only participants' names are found."""
        caseless = text[1:].islower()
        for match in _WORD.finditer(text):
            word, capital = fold(match[0]), match[0].istitle()
            if word in _COMMON or not (capital or caseless):
                continue
            russian = None if word.isascii() or not (capital or word in self) else first_name(word)
            people = self._by_sound.get(_sound(russian or word), set())
            if len(people) == 1:
                yield Mention(*match.span(), next(iter(people)), certain=True)
            elif people or russian:
                spoken = match[0] if russian in (None, word) else russian
                yield Mention(*match.span(), str(spoken).title(), certain=True)
            elif capital and word.isascii():
                yield Mention(*match.span(), match[0], certain=False)
