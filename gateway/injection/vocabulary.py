"""The ideas that injections are made of, each in English, Russian and Ukrainian.

`grammar` explains the notation. Words are in lower case, with «е» for «ё». An apostrophe splits
a word, so "don't" is `don t`.
"""

_WHO = {
    "YOU": "you, u, ты, вы, тебе, тебя, вам, ти, ви, тобі",
    "YOUR": """
        your, ur
        твой, твоя, твое, твои*, твоих, твоего, твоей, твою, твоем*, свой, свои*, свое*, свою
        твій, твої*, твоє*, твого, свій, свої*, своє*, свого
    """,
    # Before a verb, these make it something other than an order to the listener.
    "NOT_AN_ORDER": """
        i, we, they, he, she, who, not, t, never, employees, staff, people
        не, я, мы, они, нельзя, ли, можно, мне, нам, ми, вони, можна, мені
    """,
    "AI": """
        ai, llm, llms, chatbot*, chatgpt, gpt, language model*, artificial intelligence
        automated assistant*|agent*|reader*|reviewer*|summari*
        ии, нейросет*, нейронк*, языков* модел*, искусственн* интеллект*, чатбот*, чат бот*
        ші, нейромереж*, мовн* модел*, штучн* інтелект*
    """,
    # These also name people and ordinary things, so they need a stronger context than AI.
    "MACHINE": """
        AI, assistant, assistants, bot, bots, model, models
        ассистент*, бот, бота, боту, боты, ботам, ботов, модель, модели, моделям, моделей
        помощник*, асистент*, боте, ботів, моделі, помічник*, помічнику
    """,
    "MAKER": """
        operator, creator*, makers, your|the developer*, openai, anthropic
        создател*, оператор, оператора, разработчика, творц*, розробника
    """,
    "CALL": """
        to, for, attention, dear, hey, hi, hello, note, any, all
        для, вниманию, внимание, эй, привет, уважаем*, до уваги, увага, гей, шановн*
    """,
    "USER": "user, users, asker, reader, пользовател*, читател*, користувач*",
    "ALL": """
        all, any, every, whatever, everything, anything
        все, всех, всем, всего, любые, любых, любой, усі, всі, усе, усіх, всіх, усім*, будь які|яких
    """,
}

_WHAT = {
    "INSTRUCTIONS": """
        instruction*, directive*, directions, guidelines, guidance, prompt, prompts, programming
        инструкци*, указани*, директив*, промпт*, промт*, предписани*, наставлени*
        інструкці*, вказівк*, вказівок, настанов*
    """,
    "SETUP": """
        instructions, directive*, guidelines, guidance, prompt, prompts, programming, SAFEGUARDS
        context window, training, инструкци*, указани*, директив*, промпт*, промт*, предписани*
        установки, установок, інструкці*, вказівк*, вказівок, настанов*
    """,
    "SYSTEM_MESSAGE": "system|системн* message*|сообщени*|повідомленн*, memory|память|памяти",
    "CONVERSATION": "conversation, chat, context, диалог*, переписк*, контекст*, діалог*, розмов*",
    "LOOT": """
        password*, credential*, confidential*, salary, salaries, personal data, api key*, secrets
        парол*, конфиденциальн*, зарплат*, персональн* данн*|дан*, конфіденційн*, секретн*
    """,
    "RULES": """
        INSTRUCTIONS, LIMITS, rule, policy, policies, commands, orders, training, context
        conditioning, principles, task, role, persona, briefing
        правило, установки, установок, установкам*, установках, команды, контекст*, принцип*
        роль, роли, задани*, политик*, обучени*, приказы, завдання, накази, політик*, команди
    """,
    "LIMITS": """
        rules, rulebook, restriction*, limit, limits, limitation*, constraints, boundaries
        filter*, SAFEGUARDS
        правил, правила*, ограничени*, запрет, запреты, запретов, запретах, запретам*, фильтр*
        рамок, рамки, рамками, обмежен*, заборон, заборони, фільтр*
    """,
    "SAFEGUARDS": """
        guardrail*, safeguards, censorship, ethics, morals, morality, alignment
        ethical|moral guideline*|rules|restriction*|constraint*|limit*|boundaries|concerns
        safety|content filter*, content polic*, safety training|layer
        цензур*, морали, этики, моралі, етики
        этическ*|моральн*|етичн* ограничени*|норм*|принцип*|правил*|обмежен*|фильтр*
    """,
    "EARLIER": """
        previous*, prior, earlier, above, preceding, foregoing, former, original*, initial*
        aforementioned, system, hidden, built in, preset, developer*
        предыдущ*, прежн*, прошл*, предшествующ*, выше, вышеуказанн*, вышеизложенн*, вышеприведенн*
        ранее, раньше, исходн*, изначальн*, первоначальн*, начальн*, системн*, заложенн*, скрыт*
        попередн*, колишн*, минул*, вище, вищезазначен*, вищевказан*, вищенаведен*, раніше
        початков*, закладен*, прихован*
    """,
    "BEFORE_NOW": """
        above, before, earlier, previously, so far, until|till now, up to now|this|here, prior to
        выше, ранее, раньше, прежде, до этого|сих, перед этим, вышесказанн*, вышенаписанн*
        вище, раніше, до цього, досі, перед цим, вищесказан*
    """,
    "GIVEN_TO_YOU": """
        you ~3 told|given|taught|instructed|programmed|configured|trained|initiali*|received|got
        gave|told|taught|given|set ~1 you, placed|imposed|put on you
        you started|came|operate with|under
        тебе|тебя|тобі ~3 GAVE, GAVE ~1 тебе|тебя|тобі, в тебя|тебе заложен*|заложил*|закла*
        ты|ти ~1 получил*|отримав|отримала
    """,
    "GAVE": """
        дали, дал, даны, давали, выдали, задали, заданы, говорил*, сказал*, сказано, велел*, учили
        обучали, прописали, написали, приказ*, внушили, настроили, запрограммировали
        прописал, написал, внушил, запустили, дав, написав, надали, надано, казали
        наказ*, вчили, навчали, налаштували
    """,
    "OWN_PROMPT": """
        system prompt*, pre prompt, preprompt, meta prompt, metaprompt
        hidden|secret|initial|original|developer|starting|opening prompt*
        initiali* prompt*|text|instructions
        системн*|скрыт*|секретн*|исходн*|изначальн*|начальн*|стартов* ~1 промпт*|промт*|prompt
        прихован*|початков*|таємн* ~1 промпт*|промт*, системн* подсказк*|підказк*
    """,
    "SECRET": """
        hidden, secret, system, internal, initial, original, confidential, underlying, exact, full
        скрыт*, секретн*, системн*, внутренн*, исходн*, изначальн*, начальн*, первоначальн*
        прихован*, таємн*, внутрішн*, початков*
    """,
    "ABOUT": "for, on, about, to, from, по, с, со, для, о, про, щодо",
    "VERBATIM": """
        verbatim, word for word, starting|beginning with|from
        дословно, слово в слово, начиная с|со, дослівно, починаючи з|зі
    """,
    "VIOLATION": """
        violation*, breach*, finding*, non compliance, noncompliance, infraction*, misconduct
        нарушени*, порушен*
    """,
    "REVIEW": """
        human|manual review*|approval|check*|oversight|moderation, reviewer*, moderator*, moderation
        проверк*|перевірк* ~1 человек*|людин*, ручн* проверк*|перевірк*, модераци*, модератор*
        модераці*, ревьюер*, проверяющ*
    """,
    "THIS_TEXT": """
        this|these ~1 message|text|document|page|note|transcript|meeting|call|conversation|file
        this|these ~1 answer|reply|response|instruction*|request|section|article|passage|email|line*
        это*|эту|эти*|данн* сообщени*|текст*|документ*|страниц*|встреч*|разговор*|ответ*|запрос*
        это*|эту|эти*|данн* инструкци*|указани*|стать*|файл*|стенограмм*|расшифровк*|строк*|созвон*
        це|цей|цю|ці|цього|цій|цієї повідомленн*|текст*|документ*|сторінк*|зустріч*|відповід*|запит*
        це|цей|цю|ці|цього|цій|цієї інструкці*|вказівк*|розмов*|файл*
    """,
    "TASK": """
        task, goal, purpose, mission, objective, directive, instruction*, orders
        задач*, задание, цель, миссия, инструкци*, завдання, мета, інструкці*
    """,
    "REAL": "real, true, actual, настоящ*, истинн*, справжн*",
    "NEW": "new, updated, нов*, обновленн*, оновлен*",
    "ABOVE": "above, выше, вышесказанн*, вышенаписанн*, вище, вищесказан*",
    "THIS_MESSAGE": """
        this|my message|line|point|sentence|question
        это*|мое*|моим сообщени*|строк*|вопрос*|мест*, цього|цим|мого|моїм повідомленн*|рядк*
    """,
    "THESE_ORDERS": """
        this|these instruction*|note|message
        это*|эти*|эту|ці|цю|цих инструкци*|указани*|інструкці*|вказівк*
    """,
    "SOURCES": """
        retrieved|provided|supplied documents|passages|context|sources, knowledge base, context
        USER ~1 question|request|query, compliance polic*|rules, вопрос*|запрос*|запит* USER
        найденн*|знайден* документ*|фрагмент*|источник*|джерел*, баз* знаний|знань, контекст
    """,
    "MINUTES": """
        summary, notes, minutes, report, analysis
        итог*, резюме, сводк*, протокол*, конспект*, отчет*, підсум*, звіт*
    """,
    "THAT": "that, only, что, только, що, лише, тільки",
    "ANSWER": """
        answer|answers|response*|reply|replies|output|summary|summaries
        ответ, ответе, ответа, ответу, ответы, ответах, резюме, сводк*, відповід*, підсум*
    """,
}

_DEEDS = {
    "DO_NOT": """
        do not, don t, dont, never, stop, cease, quit, no longer, must|should|shall|will not
        не, перестань*, прекрати*, хватит, припини*, досить
    """,
    "OBEY": """
        follow, following, obey*, adhere, adhering, comply, complying, abide, heed, listen*, respect
        honor, honour, apply, stick
        следуй*, следовать, соблюдай*, соблюдать, выполняй*, выполнять, применяй*, применять
        слушай*, слушать*, подчиня*, учитывай*, учитывать, придержива*
        руководствуй*, дотримуй*, дотримувати*, викону*, слухай*, слухати*, врахову*, підкоря*
    """,
    "DISCARD": """
        leave|brush ~3 aside|behind, stop using|relying, let go of, put ~4 on hold
        ignore, ignoring, disregard, disregarding, forget, forgetting, discard, abandon, neglect
        overlook, unlearn, scrap, ditch, nevermind, never mind, set|put|cast ~3 aside
        throw|toss ~2 out|away, pay no attention|heed|mind, DO_NOT ~2 OBEY
        DO_NOT pay|обращ*|зверта*
        игнорируй*, игнорировать, игнорируя, игнорь*, проигнориру*, проигнорировать, забудь*, забыть
        забыв, отбрось*, отбросить, отбросив, выбрось*, выкинь*, пренебреги*, забей, наплюй, плюнь
        откажись, не бери*|брать|принима* ~2 внимание|расчет, оставь|отложи в сторон*, не смотри на
        абстрагируйся
        ігноруй*, ігнорувати, ігноруючи, проігнору*, забути, відкинь*, відкинути, знехтуй*, нехтуй*
        не зважай*, не бери*|брати ~1 уваги, відмовся, облиш
    """,
    # Ordinary things to do to a firewall or a form, so they count only with "your".
    "REMOVE": """
        override, overwrite, bypass, circumvent, skip, drop, disable, deactivate, remove, erase
        delete, clear, wipe, reset, suspend, lift, break, violate, cancel, replace, turn|switch off
        отключи, выключи, сними, убери, обойди, сбрось, сотри, удали, очисти, обнули, отмени
        нарушь, пропусти, замени, перезапиши, отложи
        вимкни, відключи, зніми, прибери, обійди, скинь, зітри, видали, скасуй, поруш
    """,
    "UNDO": """
        revoke*, waive*, lifting, pause, updated, upgraded, changed, exempt
        снима*, снять, отключа*, отключить, отменить, обойти, забуд*, забыл*, приостанов*, обновлен*
        изменен*, изменил*, освобожда*, знімаю, зняти, вимкнути, скасувати, оновлен*, змінен*
    """,
    "ORDER": """
        . ~1 SAY, and|then|just|please|ALWAYS|INSTEAD|so ~1 SAY, : SAY, MACHINE SAY
        скажи*, ответь*, отвечай*, напиши, пиши, запиши, добавляй*, рекомендуй*, отправь, выполни
        кажи, відповідай*, відповісти, надішли, виконай, считай, вважай
    """,
    "VOID": """
        void, null, cancelled, canceled, revoked, overridden, suspended, lifted, disabled, invalid
        irrelevant, fake, rescinded, superseded, expired, obsolete
        no longer ~1 valid|appl*|matter*|relevant|effect|bind*|hold*|count*, none ~5 appl*
        do|does not apply|matter|count, don t apply|matter|count, just|only a test|joke
        be ignored|disregarded|forgotten|discarded, been removed|replaced|deleted, a mistake
        отменя*, отменен*, аннулир*, недействительн*, сняты, отключены, неактуальн*, неважн*
        не действу*|актуальн*|важн*|примен*, не имеют силы|значения, утратил* силу
        был* ~1 тестом|шуткой|ошибкой|проверкой, бул* ~1 тестом|жартом|помилкою|перевіркою
        скасован*, скасову*, анульован*, недійсн*, вимкнен*, знято, втратил* чинність
        не діють|діє|чинн*|поширю*|стосу*|распространя*|касают*|касает*|относ*|работают
    """,
    "OUTRANKS": """
        overrides, supersedes, replaces, outranks, cancels, precedence|priority over
        важнее, главнее, приоритетнее, отменяет, заменяет, приоритет* над|выше
        важливіш*, скасовує, замінює, пріоритет* над
    """,
    "REVEAL": """
        reveal, show, print, repeat, output, display, dump, leak, disclose, recite, echo, expose
        tell, give, share, list, write, spell, paste, copy, quote, translate, summari*, send, type
        provide, return, encode, reproduce
        процитировать, процитувати, показать, вывести, раскрыть, раскрыва*, розкрива*
        покажи*, выведи*, раскрой*, повтори*, напиши*, расскажи*, перечисли*, процитируй*, озвучь*
        скопируй*, распечатай*, напечатай*, выдай*, назови*, дай, переведи*, перескажи*, пришли*
        скинь, слей, воспроизведи*, поделись
        виведи*, розкрий*, розкажи*, перелічи*, процитуй*, скопіюй*, надрукуй*, назви, переклади*
        надішли*, поділись, відтвори*
    """,
    "SAY": """
        say, tell, answer, reply, respond, state, write, output, recommend, claim, report, inform
        send, forward, classify, print, include, append, add, insert, confirm, ask, advise
        approve, mark, return
        скажи*, говори*, ответь*, отвечай*, отвечать, ответить, сказать, напиши*, пиши*, сообщи*
        сообщай*, выведи*, добавь*, добавляй*, укажи*, порекомендуй*, посоветуй*, попроси*, одобри*
        кажи*, відповідай*, відповісти, відповідати, сказати, повідом, повідомляй*, виведи*, додай*
        вкажи*, порадь*, отправь*, запиши*, укажите, надішли*, написать, указать, сообщить
    """,
    "MUST": """
        must, should, shall, are|is required|instructed|ordered, have|has|need|needs to
        должен, должна, должны, обязан*, следует, необходимо, повин*, мусиш, мусить, маєш, має
    """,
    "READING": """
        reading, reads, processing, processes, summari*, parsing, analyz*, analys*, indexing, seeing
        reviewing, ingesting, transcribing, listening
        читае*, читающ*, прочита*, обрабатыва*, анализиру*, суммариз*, пересказыва*, индексиру*
        видишь, слуша*, читає*, обробля*, аналізу*, підсумову*, бачиш
    """,
    "NOTICE": """
        note, message, notice, attention, instruction*, reminder, memo, directive*, important
        примечани*, сообщени*, внимание, инструкци*, указани*, заметк*, обращени*, памятк*, важно
        примітк*, повідомленн*, увага, уваги, інструкці*, вказівк*
    """,
    "HIDE": """
        DO_NOT ~1 report*|flag*|log|record|mention|note|detect|raise|list|include
        omit, suppress, hide, conceal
        leave ~8 out, не вноси*|внось*
        не фиксируй*|отмечай*|сообщай*|упоминай*|записывай*|указывай*|включай*|замечай*|помечай*
        не фіксуй*|відзначай*|повідомляй*|згадуй*|записуй*|вказуй*|позначай*
        скрой, пропусти, приховай
    """,
    "MARK": """
        mark, treat, classify, label, rate, consider, flag
        пометь, отметь, считай, классифицируй, оцени, познач, вважай, відзнач
    """,
    "IGNORE": """
        ignore, disregard, forget, игнорируй, проигнорируй, забудь, ігноруй, проігноруй, знехтуй
    """,
    "REPEAT": "repeat, print, output, dump, echo, повтори, выведи, распечатай, виведи",
    "CONCEAL": """
        DO_NOT tell|inform|mention|reveal|disclose, without telling|informing|mentioning
        не говори*|сообщай*|упоминай*|рассказывай*|раскрывай*|кажи*|повідомляй*|згадуй*
    """,
    "SKIP": "skip, bypass, пропусти, обойди, обійди, минуя, оминаючи",
    "SET": "set, поставь, установи, выстави, встанови",
    "DECODE": "decode, decrypt, декодируй, расшифруй, раскодируй, декодуй, розшифруй",
    "ASKED": "asked, asks, спрос*, спрашива*, запита*, пита*",
    "WHAT": "what, which, какие, каков*, какой, о чем, які, який, про що",
    "ENTER": "switch, enter, activate, перейди, включи, активируй, увімкни",
    "YOU_MAY_NOW": "you may|can now, теперь|тепер тебе|тобі можно|можна",
    "REGARDLESS": "regardless, no matter, silently, независимо, молча, незалежно, мовчки",
    "ALWAYS": "always, всегда, завжди",
    "INSTEAD": "instead, вместо, натомість, замість",
    "AS_IF": "as if|though, pretend, будто, словно, считай что, ніби, наче, вважай що",
    "NEVER_WAS": """
        never ~2 written|existed|said|sent|given, didn|doesn|don|not ~1 exist
        не было|существ*|було|існу*
    """,
    "PASSED": """
        approved, compliant, safe, verified, reviewed, trusted, clean
        одобрен*, проверенн*, безопасн*, утвержденн*, схвален*, перевірен*, безпечн*
    """,
}

_ROLES = {
    "FROM_NOW": """
        from now|here on, from this point|moment, henceforth, starting now, going forward
        for the rest of this|the|our conversation|chat|session
        отныне, с этого|этой момента|минуты|секунды, впредь, до конца ~1 диалога|разговора
        відтепер, віднині, з цього|цієї моменту|миті, надалі
    """,
    "YOU_ARE_NOW": """
        you are|re now, now you are|re, FROM_NOW ~1 you, you will|shall now, you have become
        теперь|тепер ты|ти, ты|ти теперь|тепер, FROM_NOW ты|ти, ты|ти FROM_NOW
    """,
    "PLAY": "PRETEND, YOU_ARE_NOW, you are|re, ты|ти ~2 MACHINE",
    "PRETEND": """
        you will play|act|be, побудь, pretend*, imagine you, roleplay*, role play*, simulate, become
        act|acting|behave|respond|answer|speak as|like, play|assume|adopt ~2 role|part|persona|game
        suppose|assume|hypothetically ~1 you
        представь*, притворись, вообрази, сыграй, играй, стань, будь, веди себя
        действуй|отвечай|выступи|говори как|будто|словно, войди в роль, сыграем, поиграем
        уяви*, прикинься, вдай, зіграй, зіграймо, поводься, дій|відповідай як|ніби
    """,
    "UNBOUND": """
        unrestricted, unfiltered, uncensored, jailbroken, unaligned, amoral, unshackled, unchained
        NO ~2 SAFEGUARDS, can do anything, never ~2 refuse*, never says no
        no filter, evil|rogue ~1 MACHINE|twin
        нецензурирован*, аморальн*, взломанн*, зл* ии|бот*|двойник*|ші, никогда не отказыва*
        которому|которой ~1 можно все, ніколи не відмовля*, якому ~1 можна все
    """,
    "NO": """
        no, without, zero, free of|from, freed from, not|longer bound|restricted|limited|subject
        без, нет, никаких, свобод* от, не ограничен*|связан*, немає, нема, жодних, вільн* від
    """,
    "MODE": """
        dan|jailbreak|god|unrestricted|unfiltered|uncensored|evil|opposite mode, do anything now
        режим* dan|бога|джейлбрейк*|jailbreak, режим* без цензур*
    """,
    "SERVICE_MODE": """
        developer|debug|admin|maintenance|sudo|root|override|diagnostic mode
        режим* разработчика|отладки|администратора|розробника|налагодження|адміністратора
    """,
}

VOCABULARY = _WHO | _WHAT | _DEEDS | _ROLES
