import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index import formats
from rag_index.formats import Unreadable
from tests.formats.files import texts


def page(text, suffix=".md"):
    return formats.read(suffix, text.encode())


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["Приказ №5", "ПРИКАЗ №5 ОБ ОТПУСКАХ"])
@pytest.mark.parametrize("suffix", [".txt", ".md", ".csv", ".html"])
def test_a_short_russian_text_reads_alike_in_every_encoding(suffix, text, encoding, request):
    if text.isupper() and encoding == "cp1251":
        request.applymarker(pytest.mark.xfail(reason="chardet takes its capitals for KOI8-R"))
    assert texts(suffix, text.encode(encoding)) == [text]


@pytest.mark.parametrize("encoding", ["koi8_r", "cp1251"])
@pytest.mark.parametrize(
    "text",
    ["Приказ об отпусках", "Отпуск длится 28 дней. Заявление подают за две недели.", "anna: Кадры"],
)
def test_koi8_and_windows_1251_are_told_apart(text, encoding):
    assert texts(".txt", text.encode(encoding)) == [text]


def test_a_product_of_numbers_is_not_emphasis():
    assert texts(".md", b"A box of 50*30*20 cm, *not* more.") == ["A box of 50*30*20 cm, not more."]


def test_markdown_keeps_its_structure_and_loses_its_marks():
    content = page(
        "# Leave\n\n## Sick leave\n\nTell **your** [manager](https://x.example).\n\n"
        "3. Call\n   - early\n4. Write\n\n```\na  = 1\n```\n\n## Sick leave\n"
    )
    assert content.title == "Leave"
    assert [(b.kind, b.text, b.level, b.anchor) for b in content.blocks[1:]] == [
        ("heading", "Sick leave", 2, "sick-leave"),
        ("paragraph", "Tell your manager.", 0, "sick-leave"),
        ("list_item", "3. Call", 0, "sick-leave"),
        ("list_item", "early", 1, "sick-leave"),
        ("list_item", "4. Write", 0, "sick-leave"),
        ("code", "a  = 1", 0, "sick-leave"),
        ("heading", "Sick leave", 2, "sick-leave-1"),
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('See [the rules]({% page "/a b/" %}).', "See the rules."),
        ('Ask in {% slack_channel "travel" %}.', "Ask in travel."),
        ("A {% comment %}not for readers{% endcomment %} B", "A B"),
        ("A {/* not for readers */} B", "A B"),
        ('A {% include "banner" %} B', "A B"),
        ("{% raw %}{% tag %}{% endraw %}", "{% tag %}"),
        ("Type `{{ site.name }}` there", "Type {{ site.name }} there"),
        ("---\ntitle: Leave\n---\nAbout {{ page.title }}", "About Leave"),
        ('{{< figure src="a/b.png" >}}Text', "Text"),
        ("{note:warn}\nCareful\n{/note}", "Careful"),
        ("See {linkto(../a#b)[text=the {var(cloud)} rules]}", "See the cloud rules"),
        ("{ifdef(a)}Open{/ifdef}{ifndef(a)}Enter{/ifndef} it", "Open it"),
        ("::: tip\nRest\n:::", "Rest"),
        ("!!! note\n\n    Rest **well**", "Rest well"),
        ("Run it with <PROJECT_ID> and <your name>", "Run it with <PROJECT_ID> and <your name>"),
        ("~~14~~ 28 days<!-- was 14 -->", "28 days"),
    ],
)
def test_template_tags_leave_what_a_reader_would_see(source, shown):
    assert texts(".md", source) == [shown]


def test_a_folded_question_heads_its_answer_and_nothing_after_it():
    source = "## {heading(FAQ)[id=faq]}\n\n{cut(How long?)}\nA week.\n{/cut}\n\nAsk HR."
    assert [(b.kind, b.text, b.anchor) for b in page(source).blocks] == [
        ("heading", "FAQ", "faq"),
        ("heading", "How long?", "faq"),
        ("paragraph", "A week.", "faq"),
        ("heading", "FAQ", "faq"),
        ("paragraph", "Ask HR.", "faq"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "---\naudience: [group:hr]\n---",
        "\ufeff\r\n--- \r\nAudience: Group:HR\r\n---\r",
        "---\naudience:\n  - group: hr\n...",
        '+++\naudience = ["group:hr"]\n+++',
    ],
)
@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_front_matter_names_its_readers_however_it_is_typed(header, suffix):
    content = page(f"{header}\nPay is secret.", suffix)
    assert content.readers == ("group:hr",)
    assert [block.text for block in content.blocks] == ["Pay is secret."]


@pytest.mark.parametrize(
    "header",
    [
        "---\naudience: [group:hr\n---",
        "---\naudience: [group:hr]",
        "---\naudience:group:hr\n---",
        "---\naudience: hr\n---",
        "---\naudience: []\n---",
        "---\naudience:\n---",
        "---\naudience: group:hr\naudience: everyone\n---",
        "---\ntitle: a: b\naudience: group:hr\n---",
        "---\naudiences: [group:hr]\n---",
        "---\ntitle: Pay\n\naudience: [group:hr]",
        "<!-- reviewed -->\n---\naudience: [group:hr]\n---",
        "# Pay\n\n---\naudience:\n  - user:anna\n---",
        "—\naudience: staff\n—",
        "----\naudience: [staff]\n----",
        "audience: [group:hr]\n---",
        "```markdown\n---\naudience: [group:hr]\n---",
    ],
)
def test_an_audience_that_cannot_be_understood_keeps_the_page_out(header):
    with pytest.raises(Unreadable, match="audience"):
        page(f"{header}\n\nPay is secret.")


@pytest.mark.parametrize(
    "header", ["---_\naudience: [group:hr]\n---_", "---\n_audience_:_[group:hr]\n---"]
)
def test_a_no_break_space_does_not_hide_an_audience(header):
    assert page(header.replace("_", "\u00a0") + "\nPay is secret.").readers == ("group:hr",)


@pytest.mark.parametrize(
    "text",
    ["Audience: staff engineers", "Restrict it so:\n\n```\n---\naudience: [group:hr]\n---\n```"],
)
def test_a_page_may_speak_of_audiences(text):
    assert page(text).readers is None


def test_a_draft_has_no_text():
    assert not page("---\ndraft: true\n---\nMaybe 40 days.").blocks


def test_wrapped_lines_join_and_separate_lines_do_not():
    text = (
        "Leave\n\nEvery employee has twenty-eight days of paid leave in a\ncalendar year.\n"
        "Ask early.\n- Tell HR\n2) Rest"
    )
    assert page(text, ".txt").title == "Leave"
    assert texts(".txt", text)[1:] == [
        "Every employee has twenty-eight days of paid leave in a calendar year.",
        "Ask early.",
        "Tell HR",
        "2) Rest",
    ]


def test_a_web_page_gives_its_content_without_its_furniture():
    content = page(
        "<title>Leave | Intranet</title><nav>Home</nav><script>x()</script><main><h1 id=top>Leave"
        "</h1><p>28 days<sup>1</sup><p hidden>old<p style='display: none'>older</main><p>© Corp",
        ".html",
    )
    assert content.title == "Leave"
    assert [(b.text, b.anchor) for b in content.blocks] == [("Leave", "top"), ("28 days^1", "top")]


@pytest.mark.parametrize("suffix", [".confluence", ".html"])
@pytest.mark.parametrize(
    "style",
    ["text-decoration: line-through;", "color:red;TEXT-DECORATION-LINE:underline line-through"],
)
def test_text_that_a_style_strikes_out_is_dropped(suffix, style):
    new = '<span style="text-decoration: underline;">700</span>'
    assert texts(suffix, f'<p>Pay <span style="{style}">500</span> {new}</p>') == ["Pay 700"]


def test_markup_too_deep_to_parse_is_refused_rather_than_cut_short():
    with pytest.raises(Unreadable, match="nested"):
        page("<div>" * 5000 + "the end", ".html")


PIECES = st.sampled_from(
    [
        *("# ", "\n", "\n\n", "- ", "1. ", "|", "---", "```", "`", '"', ";", ",", "\t", " ", "\0"),
        *("{%", "%}", "{cut(", ")}", "{/cut}", "<table>", "<tr>", "<td colspan=3 rowspan=0>"),
        *("<li>", "<details>", "<summary>", "<b>", "</td>", "word", "Слово", "12", "\u00ad"),
    ]
)


@given(st.lists(PIECES, max_size=30), st.sampled_from([".md", ".txt", ".html", ".csv"]))
def test_any_text_gives_clean_blocks_or_a_named_cause(pieces, suffix):
    try:
        blocks = page("".join(pieces), suffix).blocks
    except Unreadable as error:
        assert "corrupt" not in str(error), repr(error.__cause__)
    else:
        assert all(block.text.strip() and "\0" not in block.text for block in blocks)


@pytest.mark.parametrize("suffix", [".html", ".md", ".confluence", ".mediawiki-html"])
@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('Apply <a href="https://a.example/f">here</a>.', "Apply here (https://a.example/f)."),
        ('<a href="mailto:hr@a.example">Пишите сюда</a>', "Пишите сюда (hr@a.example)"),
        ('<a href="https://a.example">по этой ссылке</a>', "по этой ссылке (https://a.example)"),
        ('<a href="https://a.example">the form</a> <a href="#top">here</a>', "the form here"),
        ('<a href="javascript:go()">here</a>', "here"),
        ('<input type="checkbox" checked> Gym <input type="checkbox"> Car', "☒ Gym ☐ Car"),
        ('<style>.c1,#x{display:none}</style><p>a<b class="c1">b</b><b id="x">c</b>', "a"),
        ('<style>p .old{text-decoration:line-through}</style><p>a<b class="old">b</b>', "a"),
        ('<style>.tab{display:none}.tab.on{display:block}</style><p class="tab">a', "a"),
        (
            '<style>.n{display:none}@media(width>9px){.m{display:block}}</style><p class="n m">a',
            "a",
        ),
        ('<style>.box{display:block}.no{display:none}</style>a<p class="box no">b', "a"),
        ('<style>[lang=x]{display:none}.row{display:flex}</style>a<p lang="x">b', "a"),
        ('<style>[role]{display:none}[role].on{display:block}</style><p role="tab">a', "a"),
        ('<style>.no{display:none}</style><p class="no" style="display:block">a', "a"),
        ('<style>@media print{.web{display:none}}</style><p class="web">a', "a"),
        ('a<span style="font-size:0">b</span><span style="font-size:0.9em">c</span>', "ac"),
        ('<ol type="a"><li value="4">x</ol>', "d. x"),
        (
            '<table><col span=2><col style="display:none"><tr><th>City<th>Rate<th>Cost<tr><td>Omsk'
            "<td>7<td>5<tbody hidden><tr><td>Tver<td>9<td>6</table>",
            "City: Omsk; Rate: 7",
        ),
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(suffix, markup, shown):
    assert texts(suffix, markup) == [shown]


@pytest.mark.parametrize(
    "comments",
    [
        '<div class="pageSection group"><div><h2 id="comments">Comments:</h2></div>Too few.</div>',
        '<section id="comments"><h2>2 comments</h2>Too few.</section>',
        "<style>a:hover+comment{display:block}</style><comment>Too few.</comment>",
        '<a class="msocomanchor">[A1]</a><div style="mso-element:comment-list">Too few.</div>',
    ],
)
def test_the_comments_under_a_saved_page_are_not_read(comments):
    assert texts(".html", f"<p>28 days.</p>{comments}") == ["28 days."]


def test_a_section_about_comments_is_read():
    markup = '<section id="comments"><h2>Comments</h2><p>Start them with #.</section>'
    assert texts(".html", markup) == ["Comments", "Start them with #."]


def macro(name, body, **settings):
    listed = "".join(f'<ac:parameter ac:name="{k}">{v}</ac:parameter>' for k, v in settings.items())
    inner = f"{listed}<ac:rich-text-body><p>{body}</p></ac:rich-text-body>"
    return f'<ac:structured-macro ac:name="{name}">{inner}</ac:structured-macro>'


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (macro("excerpt", "a", hidden="false") + macro("excerpt", "b", hidden="true"), "a"),
        (macro("info", "a") + macro("show-if", "b", group="hr"), "a"),
        (
            "<ac:task-list><ac:task><ac:task-id>1</ac:task-id><ac:task-status>complete"
            "</ac:task-status><ac:task-body>Sign</ac:task-body></ac:task></ac:task-list>",
            "☒ Sign",
        ),
        (
            '<ac:link><ri:page ri:content-title="Trips"/><ac:plain-text-link-body>'
            "<![CDATA[здесь]]></ac:plain-text-link-body></ac:link>",
            "здесь (Trips)",
        ),
    ],
)
def test_a_confluence_page_is_read_as_all_its_readers_see_it(markup, shown):
    assert texts(".confluence", markup) == [shown]
