"""What a sentence does (promises, asks, decides, doubts), under one name in both languages.

The weights in `scoring` know only these names, so what English meetings teach carries over.
"""

import re

from gateway.analysis.notes.grammar import verb_forms

_WILL = r"(?:'ll| will| shall|(?:'m|'re|'s| am| are| is) (?:\w+ )?(?:going to|gonna))"
_MUST = r"(?:need|needs|have|has|got|ought|supposed) to|must|gotta"
_WORK = (
    "send|e-?mail|forward|share|prepare|write|draft|update|review|check|verify|confirm|fix|schedule"
    "|book|set up|arrange|organi[sz]e|create|file|submit|finish|finali[sz]e|complete|contact|call"
    "|ping|reach out|follow up|get back|circulate|upload|publish|deploy|test|investigate|find out"
    "|look into|dig into|chase|handle|take care|take (?:that|this|it|over)|put together|collect"
    "|gather|order|sign|pay|invite|remind|notify|talk to|speak (?:to|with)|estimate|calculate|pull"
    "|document|renew|cancel|migrate|merge|research|work (?:\\w+ )?on|focus on|attach|post|raise|run"
    "|let \\w+ know|make sure|sort (?:\\w+ )?out|figure out|get (?:\\w+ ){1,3}(?:done|ready|signed)"
    "|come up with|fill (?:in|out)|negotiate|coordinate|evaluate|specify|concentrate on|produce"
)
_START = r"(?:\A|[,;:] |\A(?:and|so|then|also|just|okay) )"

_CUES = {
    "i_will": rf"i{_WILL}|i can (?:take|do|handle|have|get)|leave (?:it|that) (?:to|with) me|on me"
    rf"|let me (?:{_WORK})|i(?:'m| am) on it|беру|берусь|с меня|за мной|на мне|на себя"
    rf"|постараюсь|буду",
    "we_will": rf"we{_WILL}|будем",
    "you_will": rf"you(?: two| all| guys| both| each)?"
    rf"(?:{_WILL}|(?:'re| are|'ve)? (?:{_MUST}|should))"
    r"|(?:want|need|like|ask) you to|your (?:task|job)|(?:that's|is) on you"
    r"|за (?:тобой|вами)|на тебе|с тебя|(?:тебе|вам) (?:нужно|надо|предстоит)",
    "they_will": rf"(?!(?:i|we|you|it|that|this|there|which|what)\b)\w+"
    rf"(?:{_WILL}| should| has to| needs to)|пусть|долж(?:ен|на)",
    "you_can": r"you (?:\w+ )?can",
    "role": r"designers?|managers?|engineers?|developers?|analysts?|experts?|marketing|legal"
    r"|finance|department|(?:дизайнер|менеджер|разработчик|аналитик|юрист|маркетинг|отдел)\w*",
    "asks": r"(?:can|could|would|will) (?:you|someone|somebody|everyone|everybody)|please"
    rf"|don't forget|remember to|if (?:you|everyone) could|{_START}(?:{_WORK}) (?!is|was|of)\w+"
    r"|пожалуйста|прошу|попрошу|просьба|с?можешь|с?можете|(?:не )?мог(?:ла|ли)? бы"
    r"|кто(?:-\w+)? с?может",
    "everyone": r"everyone|everybody|all of you|всех|коллеги",
    "need": rf"(?:we|i|someone|somebody) (?:\w+ )?(?:{_MUST})|надо|нужно|необходимо|должны"
    rf"|придется",
    "lets": r"let's|let us|давай(?:те)?",
    "work": _WORK + r"|(?:пришл|присл|отправ|вышл|высл|с?кин|перешл|подготов|напи[сш]|обнов|провер"
    r"|исправ|почин|поправ|[пд]?о?сдела|додела|назнач|заброниру|организ|созда|завед|завес|заверш"
    r"|законч|свя[жз]|[пс]озвон|уточн|выясн|узна|разбер|разобр|собер|собра|зака[жз]|подпи[сш]"
    r"|оплат|согласу|согласов|оформ|посчита|пересчита|рассчита|оцен|вылож|загруз|выгруз|протестир"
    r"|настро|разошл|разосл|займ|заня|поговор|переговор|состав|доработ|проработ|переда|запрос"
    r"|запрош|опи[сш]|напомн|предупред|договор[юи](?!л))\w*",
    "working": r"(?:be|'re|are|is) (?:\w+ ){0,2}(?:working|looking|thinking|doing|focus\w+)"
    r"|work(?:ing)? together",
    "task": r"action items?|action (?:for|on|point)|to-?do|homework|assign\w*|responsible|owner"
    r"|in charge|поруч\w+|ответственн\w+|задача (?:для|на|такая)",
    "wrapping_up": r"next (?:meeting|steps?|time|stage|phase)|meantime|(?:wrap|sum) (?:\w+ )?up"
    r"|between now and|after (?:the|this) meeting|individual (?:work|actions?)"
    r"|before we (?:finish|go)"
    r"|meet again|after lunch|the minutes|closing|to do now|подвед\w+ итог\w*|подытож\w+"
    r"|следующ\w+ (?:встреч|шаг)\w+",
    "in_the_room": r"slides?|screen|mute|unmute|hear (?:me|you)|camera|agenda|whiteboard|draw\w*"
    r"|(?:tell|show|walk|give) (?:you|us|me)|talk(?:ing)? about|be (?:brief|quick|honest"
    r"|right back)"
    r"|repeat|go (?:first|next|ahead|through|over|back)|start|begin|move on|a (?:second|moment|sec)"
    r"|present\w*|explain|say|see|speak up|right now|wait"
    r"|слайд\w*|экран\w*|микрофон\w*|камер[ау]|слышно|видно|повестк\w|секунд\w+|минутк\w|громче"
    r"|покажу|кратк\w+|коротко|сейчас|вернусь|слово|отойду",
    "decided": r"(?<!be )(?:decided|agreed|settled on|opted|concluded|approved|signed off)"
    r"|(?:the|our|final) decision(?: is|:)|decision:|that's (?:settled|final)|it's settled"
    r"|(?:we )(?:all )?agree|made (?:a|the) decision|решили|решено|договорились|постановили"
    r"|(?:принято|приняли|принимаем|принял|итоговое) решение|решение (?:принято|такое)|решение:"
    r"|утвержда(?:ем|ю)|утвердили|утвержден[аоы]?|согласовали|одобр(?:или|яю|ен[аоы]?)|сошлись"
    r"|условились|фиксируем|зафиксируем",
    "chooses": r"(?:go|going|went|stick|sticking|stay|staying) (?:with|for|ahead with)|stick to"
    r"|we(?: have|'ve)? (?:chose|chosen|picked|selected)"
    r"|we(?:'re| are) (?:not )?(?:dropping|keeping|moving|postponing|switching|cancell?ing|using"
    r"|having|launching|freezing|hiring|raising|cutting|pausing|delaying)"
    r"|(?:останов|останавлива)\w+ на|выбираем|выбрали|переносим|оставляем|берем|отказываемся"
    r"|переходим на|запускаем|откладываем|отменяем|замораживаем|делаем|остаемся|закрываем|нанимаем"
    r"|продлеваем|поднимаем|сокращаем|убираем|идем (?:по|с|в)",
    "changes": r"keep|drop|postpone|move|switch|use|launch|freeze|ship|cut|scrap|skip|make it|have"
    r"|оставим|перенесем|отложим|отменим|возьмем|выберем|откажемся|запустим|перейдем на",
    "concludes": r"\A(?:(?:um|uh|okay|ok|right|alright),? )*(?:so|then)|then\W*\Z|definitely|final"
    r"|basically|from now on|итак|значит|тогда|в итоге|окончательно|отныне",
    "wants": r"we (?:\w+ )?(?:want|need|aim|plan)\w*|we'd like|we(?:'re| are) (?:aiming|planning)"
    r"|should(?:n't)?(?: \w+)? (?:be|have)|no need|хотим|планируем",
    "it_will": rf"(?:it|that|this|there){_WILL}|will (?:\w+ )?be|будет|будут",
    "only": r"only|just (?:be|have|one|a|the)|instead|rather than|только|вместо",
    "undecided": r"(?:\w+n't|not|never|nothing|nobody)(?: \w+){0,2} (?:decided|agreed?|approved"
    r"|final)"
    r"|(?:to|should|must|let's|will|'ll) (?:decide|agree|discuss|think)|whether"
    r"|if we (?:decided?|go)"
    r"|не (?:решили|решено|договорились|утвер\w+|согласова\w+|приня\w+|выбрали)|решить|решим"
    r"|обсудить|обсудим|подумать|подумаем|решили (?:\w+ )?(?:проблем|задач|вопрос)\w+",
    "hedges": r"maybe|perhaps|might|probably|possibly|i guess|i wonder|could(?! you)|would(?! you)"
    r"|может(?! \w+ть)|может быть|возможно|наверное|вряд ли|(?<!мог )(?<!могла )(?<!могли )бы"
    r"|когда-нибудь",
    "opines": r"i (?:don't )?think|i mean|i suggest|i propose|думаю|кажется|по-моему|предлагаю",
    "if": r"if(?! (?:you|everyone) could)|unless|если",
    "refuses": r"won't|will not|can't|cannot|not (?:going to|gonna)|no need|don't (?:need|have) to"
    r"|не (?:надо|нужно|смогу|успею|буду)",
    "past": r"already|yesterday|last (?:week|month|time|year|quarter)|ago|was|were|did|had"
    r"|уже|вчера|позавчера|прошл(?:ой|ом|ый|ую)|назад",
    "away": r"be (?:away|out|off|travel+ing|on (?:holiday|vacation|leave)|late)|to remember that"
    r"|note|imagine|hope\w*|буд\w+ (?:в|на) (?:отпуск|командировк|больничн)\w+|надея\w+|надеюсь"
    r"|(?:надо|нужно) (?:понимать|помнить|учитывать|сказать|признать)",
    "others_decided": r"(?:they|he|she|clients?|customers?|competitors?) (?:\w+ )?(?:decided|opted)"
    r"|(?:они|клиенты|конкуренты) (?:\w+ )?решили",
    "habit": r"usually|always|every|often|people|users?|обычно|всегда|кажд\w+|часто",
    "amount": r"\d+|twenty|thirty|fifty|hundred|thousand|million|euros?|dollars?|percent"
    r"|тысяч\w*|миллион\w*|рубл\w+|процент\w*",
    "risk": r"risks?|risky|blockers?|blocked|blocking|concern(?:ed|s)?|worried|worry|worries|afraid"
    r"|danger\w*|threat\w*|jeopard\w+|behind schedule|over budget|overdue|bottleneck|outage"
    r"|vulnerab\w+|(?:may|might|could|will|'ll|going to) (?:\w+ )?(?:slip|miss|fail|lose|break"
    r"|delay"
    r"|run out|be late|not make)|won't make|(?:the|a|main|big|serious) (?:problem|issue) (?:is"
    r"|with)"
    r"|риск\w*|блокер\w*|блокиру\w+|опас\w+|боюсь|беспоко\w+|угроз\w+|не успе\w+|сорв\w+|срыв\w*"
    r"|отстаем|задерж\w+|уязвим\w+|не хват\w+|перерасход\w*|просроч\w+|потеря(?:ем|ть)"
    r"|(?:есть|главная|серьезная|большая) проблема|проблема (?:в|с|со)",
    "no_risk": r"(?:no|not|\w+n't|without|zero|never)(?: \w+){0,3} (?:risk|block|concern|worr"
    r"|problem"
    r"|issue|danger)\w*|(?:risk|blocker)\w* (?:\w+ ){0,2}(?:gone|resolved|removed|low)"
    r"|afraid (?:so|not)"
    r"|(?:нет|без|никаких|не вижу|не видим|сняли|не) (?:\w+ )?(?:риск|блок|проблем|опас|угроз"
    r"|беспоко"
    r"|задерж)\w*|(?:риск|блокер|проблем|задерж|угроз)\w* (?:\w+ ){0,4}(?:нет|снят\w*|не вижу)",
    "pleased": r"great|excellent|perfect|awesome|fantastic|brilliant|glad|happy|love|well done"
    r"|good (?:job|news|work|idea)|nice|congrat\w+|ahead of|отличн\w+|здорово|супер|прекрасн\w+"
    r"|замечательн\w+|рад[аы]?|молод(?:ец|цы)|довол(?:ен|ьн[аы])|нравится|класс|поздравля\w+"
    r"|успешн\w+",
    "displeased": r"terrible|awful|horrible|unacceptable|disappoint\w+|frustrat\w+|angry|upset|bad"
    r"|unhappy|disaster|worse|worst|failed|failure|mess|annoy\w+|(?:not"
    r"|\w+n't) (?:\w+ )?(?:happy|good"
    r"|great|like)|ужасн\w+|плох\w+|недовол\w+|провал\w*|кошмар\w*|неприемлем\w+|разочаров\w+|хуже"
    r"|катастроф\w+|безобрази\w|надоело|не (?:нравится|рад[аы]?|довол\w+|устраивает)",
}
_PATTERNS = {name: re.compile(rf"(?<![\w'])(?:{cue})(?!\w)") for name, cue in _CUES.items()}

_FORMS = {
    "future_1_sing": "i_will",
    "future_1_plur": "we_will",
    "future_2_sing": "you_will",
    "future_2_plur": "you_will",
    "future_3_sing": "they_will",
    "future_3_plur": "they_will",
    "imperative": "asks",
    "refusal": "refuses",
}


def cues(folded: str) -> set[str]:
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(folded)}
    if not folded.isascii():
        found |= {_FORMS[form] for form in verb_forms(folded) if form in _FORMS}
    if folded.rstrip().endswith("?"):
        found.add("question")
    return found
