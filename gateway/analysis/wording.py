"""The gateway's own words in findings and notes."""

from gateway.contract import Lang

_WORDS = {
    "email": ("e-mail address", "адрес почты"),
    "phone": ("phone number", "номер телефона"),
    "card": ("card number", "номер карты"),
    "inn": ("INN", "ИНН"),
    "snils": ("SNILS", "СНИЛС"),
    "personal": (
        "Personal data was disclosed: {kind}. Ask to share it privately.",
        "Раскрыты персональные данные: {kind}. Попросите передавать их лично.",
    ),
    "phrase": ("The phrase «{pattern}» was used.", "Прозвучала фраза «{pattern}»."),
    "regex": ("The text matches the rule's pattern.", "Текст подходит под шаблон правила."),
    "chat": ("Written in chat under the name {name}.", "Написано в чате от имени {name}."),
    "judged": ("Found by the language model.", "Найдено языковой моделью."),
    "unsure": (
        "Found by the language model; a person has yet to confirm it.",
        "Найдено языковой моделью, человек это ещё не подтвердил.",
    ),
    "summary": ("Meeting summary", "Итоги встречи"),
    "policy": ("Company policy", "Политика компании"),
    "bad_pattern": (
        "The rule «{name}» ({id}) was not checked, because its pattern is invalid: {cause}.",
        "Правило «{name}» ({id}) не проверено: ошибка в шаблоне ({cause}).",
    ),
    "slow_pattern": (
        "The rule «{name}» ({id}) was not fully checked: its pattern ran out of time.",
        "Правило «{name}» ({id}) проверено не до конца: шаблону не хватило времени.",
    ),
    "mend_pattern": ("Correct the pattern in AGIL's settings.", "Исправьте шаблон в настройках."),
    "unchecked": ("Not everything was checked", "Проверено не всё"),
    "unchecked_rules": ("Not fully checked: {names}.", "Не проверено полностью: {names}."),
    "no_model": (
        "Not checked, because no language model is configured: {names}.",
        "Не проверено, потому что языковая модель не настроена: {names}.",
    ),
    "model_late": (
        "Not yet checked by the language model: {names}. Its findings will come with a later run.",
        "Языковая модель ещё не проверила: {names}. Её выводы придут со следующим анализом.",
    ),
    "model_failed": (
        "The language model could not check part of the meeting: {names}.",
        "Языковая модель не смогла проверить часть встречи: {names}.",
    ),
    "not_clean": (
        "No findings under these rules does not mean that there were no violations.",
        "Отсутствие замечаний по этим правилам не означает, что нарушений не было.",
    ),
}


def say(key: str, lang: Lang, **values: str) -> str:
    return _WORDS[key][lang == "ru"].format(**values)
