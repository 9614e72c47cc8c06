"""How documents say that they count, or that another does not. All match normalised text."""

import re

from rag_index.text import lemmas
from rag_index.text.numerals import ORDINALS, by_name

ITSELF = (
    r"(?:this|the present) (?:\w+ )?(?:document|policy|page|version|edition|procedure|standard"
    r"|handbook|guide\w*|revision|schedule|plan|list|sheet|copy|instruction|article)"
    r"|these (?:\w+ )?(?:rules|terms|rates|guidelines|prices|instructions)"
    r"|(?:настоящ|данн|эт)\w+ (?:документ|положени|редакци|верси|правил|регламент|инструкци|порядок"
    r"|политик|страниц|памятк|стандарт|стать|экземпляр|прейскурант)\w*"
)
REPEALS = re.compile(
    r"утра(?:тил|тив|чива)\w* силу|недейств|не действ|отмен(?:ить|яет|яют|ен)|взамен\b|заменя[ею]т"
    r"|на смену|вместо\b|прекраща\w+ (?:свое )?действие|аннулир|больше не (?:примен|использ)"
    r"|не применя(?:ть|ется)|изъять|отказались от"
    r"|supersede|\breplace[sd]\b|repeal|rescind|revoke[sd]|withdraw[ns]"
    r"|(?:takes?|in) (?:the )?place of|no longer (?:appl|in (?:force|effect|use)|valid|be used)"
    r"|cease[sd]? to|\bcancel(?:s|led)|\bretire[sd]\b|stop using"
)
REPEALS_WHAT_FOLLOWS = re.compile(
    r"supersede|replaces|takes? |in (?:the )?place|замен|взамен|на смену|вместо|отменя|cancels"
)
_VOID = re.compile(
    r"не ?действ|утратил\w? силу|отменен|устарел|не ?актуал|архив(?:н(?:ая|ый) (?:копи|верси|док))?"
    r"|заменен|аннулирован|изъят|не (?:использовать|применять)|superseded|obsolete|withdrawn"
    r"|repealed|rescinded|retired|deprecated|archived|cancell?ed|void|expired|do not use"
    r"|out of date|outdated|replaced by|no longer (?:appl|in (?:force|effect|use)|valid|current)"
)
_ABANDONED = re.compile(
    r"(?:no longer|not|n.t) (?:be |being )?(?:maintain|updated|kept up|used\b(?! (?:for|to|as)))"
    r"|has (?:been )?moved|kept (?:only )?for (?:reference|the record|histor)"
    r"|(?:больше|давно) не (?:поддержива|обновля|веде|использу|примен)|переехала"
    r"|(?:хранится|оставлен\w?) (?:только )?для (?:справки|истории)"
)
_NO_MORE = re.compile(r"\bthis(?: way)? any ?(?:more|longer)|больше так не|так больше не")
_STAMP_OPENS = re.compile(
    rf"\W*(?:(?:внимание|важно|note|warning|important|heads up|статус|status)\W+)?"
    rf"(?:(?:{ITSELF}|документ|редакция|версия|положение|страница|инструкция|регламент|правила"
    r"|информация|document|policy)\W+"
    r"(?:(?:is|was|are|has|have|been|now|больше|более|уже|был\w?|признан\w*)\W+){0,3})?"
)
_STAMP_CLOSES = re.compile(
    r"\w*(?:\W*$|\s*[^\w\s]| \d| (?:с|со|by|on|as|from|since|в связи|приказ\w+)\b)"
)
DRAFT = re.compile(
    r"\W*(?:(?:статус|status)\W+)?(?:проект|черновик|draft)(?:\W*$|\s*[-—–:,.(]| for | на соглас)"
)
_IN_FORCE = (
    r"(?:effective|in (?:force|effect)|(?:takes?|comes? into|with) (?:effect|force)|valid"
    r"|appl(?:ies|y|icable)|starts?|begins?|commence\w*|(?:goes|go) live|introduced|for use"
    r"|вступ\w+ в (?:силу|действие)|(?:ввод[ия]тся|введен\w*|ввести)(?: в действие)?|действ\w+"
    r"|примен[яи]\w+|дата вступления в силу|начало действия)"
)
FROM = r"(?:\bс|\bсо|\bfrom|\bsince|\bas of|\bbeginning|\bstarting|\bcommencing|\beffective)\W+$"
STARTS = re.compile(
    rf"{_IN_FORCE}(?:\W+(?:(?:date|on|от)\W+)?$|\b(?:[^.;]|\.\S){{0,60}}?{FROM}"
    r"| (?:from|with|с) [^.;\d]{3,50}(?:,| on) $)"  # "from the summer term, 19 April"
)
ENDS = re.compile(
    r"(?:(?:valid|effective|in force|appl(?:ies|y)|действу[ею]т|действовал\w?|действител\w+"
    r"|срок действия)\b.{0,40}\b(?:until|to|through|till|по|до)|expire[sd](?: on)?"
    r"|expiry(?: date)?)\W+$"
)
SCOPE = re.compile(
    r"(?:^|(?<=[.!] ))(?:for|для) ([^.\n]+)"
    r"|\b(?:appl(?:y|ies) (?:only )?to|governs?|распространя\w+ (?:только )?на"
    r"|предназначен\w* для|действу\w+ (?:только )?для) ([^.\n]+)",
    re.MULTILINE,
)
"""Whom a document is for."""
STILL_APPLIES = re.compile(
    r"closed to new|existing \w+ (?:continue|remain|stay|keep)|закрыт\w* для новых"
)
"""A later scheme beside such a one does not end it."""
REVIEW = re.compile(r"(?:next|review (?:date|due|by)|следующ|пересмотр)\b.{0,25}$")
SIGNED = re.compile(
    r"(?:утвержд|приказ|подписан|введен|принят|редакци|верси|согласован|approved|adopted|issued"
    r"|agreed|ratified|signed|published|dated?\b|дата|version|revision|revised|edition).{0,60}$",
    re.DOTALL,
)
UPDATED = re.compile(
    r"(?:обновл|измен|актуал|правк|updated|reviewed|modified|edited|checked).{0,25}$"
)
VERSION = re.compile(
    r"(?<![^\W_])(?:version|ver|v|revision|rev|issue|edition|редакци[яию]|ред|верси[яию]|вер|издание)"
    r"(?: no)?[\s.:_#-]*(\d{1,2}(?:[._]\d{1,2}){0,2}(?![\d]|[.-]\d)|(?<=[\s.:_-])[a-h](?![^\W_]))"
    r"|(?<![^\W_])(\d{1,2})(?:st|nd|rd|th|-?я|-?е|-?й) (?:edition|revision|редакци\w|издани\w)"
)
_ORDINAL_VERSION = re.compile(r"(\w+) (?:edition|revision|version|issue|редакци|верси|издани)")
_REFERENCE = re.compile(
    r"\bno\.? ?(\d[\w/-]*)"
    r"|\b([a-zа-я]{2,5}(?:-[a-zа-я]{2,4})?-\d{1,4}(?:-\d{2,4})?|[a-zа-я]{1,4} [\d.-]+\d-20\d\d)\b"
)
_ORDINALS = by_name(ORDINALS)


def is_stamp(sentence: str) -> bool:
    """The document says that it is void, and not that something in it is."""
    if _NO_MORE.search(sentence) or (_ABANDONED.search(sentence) and re.search(ITSELF, sentence)):
        return True
    opened = _STAMP_OPENS.match(sentence)
    if not (found := _VOID.match(sentence, opened.end() if opened else 0)):
        return False
    goes_on = found.start() > 4 and re.match(r"\w* (?:and|и) ", sentence[found.end() :])
    return found[0].endswith("by") or bool(goes_on or _STAMP_CLOSES.match(sentence, found.end()))


def versions(text: str) -> list[str]:
    """As numbers: "Rev B" and "second edition" are both `2`."""
    found = [(match[1] or match[2]).replace("_", ".") for match in VERSION.finditer(text)]
    for word in _ORDINAL_VERSION.findall(text):
        found += [str(_ORDINALS[form]) for form in (word, *lemmas(word)) if form in _ORDINALS][:1]
    return [str(ord(each) - ord("a") + 1) if each.isalpha() else each for each in found]


def references(text: str) -> list[str]:
    """The numbers of orders and standards."""
    return list(dict.fromkeys(match[1] or match[2] for match in _REFERENCE.finditer(text)))
