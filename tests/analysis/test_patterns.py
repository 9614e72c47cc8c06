import json
import random
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.analysis.compliance.patterns import BadPattern, translate
from gateway.analysis.speech import fold

SYNTAX = [*"ab1 -.^$|()[]*+?{},", "(?:", "(?=", "(?<!", "[^", "{2}", r"\d", r"\w", r"\b", r"\A"]


def found(pattern, text):
    span = translate(pattern).search(text, fold(text), 5)
    return text[slice(*span)] if span else None


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"\bсуд\b", "идём в СУД", "СУД"),
        (r"\bсуд\b", "судьба", None),
        (r"скидк\w+", "дам скидку", "скидку"),
        (r"(?<word>\w+) \k<word>", "it is very very bad", "very very"),
        (r"\p{Sc}\d+", "pay €40", "€40"),
        (r"\u0441\u0443\u0434|\ud83d\ude00", "ok 😀", "😀"),
        ("a[^]b", "a\nb", "a\nb"),
        ("a$", "a\n", None),
        ("x{,2}", "xx x{,2}", "x{,2}"),
        ("a{e<=1}", "b", None),
        ("/secret/gi", "a Secret", "Secret"),
        ("^(?=.*price)(?=.*rival)", "the rival's price", ""),
    ],
)
def test_patterns_mean_what_their_javascript_authors_meant(pattern, text, expected):
    assert found(pattern, text) == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("", "empty"),
        ("(a", "never closed"),
        ("a)", "has no"),
        ("[a", "never closed"),
        ("a++", "nothing to repeat"),
        ("(?i)a", "no such group"),
        (r"\k<x>", "no group"),
        ("[z-a]", "range"),
        ("(secret)?", "every line"),
        ("((a{999}){999}){999}", "too large"),
        ("(" * 200 + "a" + ")" * 200, "deeply"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(BadPattern, match=cause):
        translate(pattern)


@given(st.lists(st.sampled_from([*SYNTAX, "Ё", "\\"]), max_size=8), st.text("aAb1 -ёЕ", max_size=8))
def test_the_quick_filter_never_hides_a_match(parts, text):
    try:
        pattern = translate("".join(parts))
    except BadPattern:
        return
    assert bool(pattern.search(text, fold(text), 5)) == bool(pattern.compiled.search(text))


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_on_ascii_text_matches_are_those_of_javascript():
    rng, cases, ours = random.Random(5), [], []
    for _ in range(4000):
        pattern = "".join(rng.choices(SYNTAX, k=rng.randint(1, 6)))
        text = "".join(rng.choices("aAb1 -,{}]\n", k=12))
        try:
            ours.append(found(pattern, text))
        except BadPattern:
            continue
        cases.append([pattern, text])
    script = """
        const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
        const run = ([p, t]) => { try { return RegExp(p, "i").exec(t)?.[0] } catch { return 0 } };
        console.log(JSON.stringify(cases.map(run)));
    """
    node = subprocess.run(
        ["node", "-e", script], input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    compared = zip(cases, ours, json.loads(node.stdout), strict=True)
    assert len(cases) > 1000
    # JavaScript refuses a few that do no harm, such as a repeated ^.
    assert [case for case, we, they in compared if they not in (0, we)] == []
