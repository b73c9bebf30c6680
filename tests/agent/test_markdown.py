"""Vetting, with a real renderer as the judge of what would be live."""

import random

import pytest
from markdown_it import MarkdownIt

from agent.answering.answer import Answer
from agent.answering.evidence import Evidence
from agent.markdown.citations import resolve_citations, without_citations
from agent.markdown.links import as_markdown, urls_in, vet_links
from agent.markdown.prose import rewrite_prose
from knowledge.results import Passage

GOOD, BAD = "https://hr.example.com/leave", "https://evil.example.net/x"
SOURCED = {GOOD, "http://corp.com"}
RENDERER = MarkdownIt("gfm-like", {"html": False})
PASSAGES = [
    Passage("handbook", "a.md", "A", f"See {GOOD} or corp.com."),
    Passage("handbook", "b.md", "B", "One"),
    Passage("handbook", "b.md", "B", "Two"),
]
PIECES = [
    *(GOOD, GOOD, BAD, f"[a]({GOOD})", f"[a]({BAD})", f"![a]({GOOD})", f"<{BAD}>", f"]({BAD})"),
    *(
        "evil.com",
        "corp.com",
        "evil",
        ".com",
        "www.",
        "//",
        "https://",
        "http:",
        "mailto:",
        "me@",
        "1.2.3.4",
    ),
    *("localhost", "例子", ".рф", "xn--p1ai", "[1]", "[9]", "[a]", "[a]: ", "&#46;", "&amp;", "&#"),
    *(
        "<think>",
        "</think>",
        "```",
        "~~~",
        "``",
        "\n\n",
        "    ",
        "> ",
        "- ",
        "|-|-|\n",
        "\r",
        "?q=",
    ),
    *"[]()<>!`\\*_|:.@/\"' \n\t。é\u00a0\u200b\u2028",
]
ORDINARY = [
    *("You get 23 days", "每晚 480 元", "It costs $1,200.50", "**bold words**", "_note_", "e.g."),
    *(" [1]", "[2][3]", "[1, 2]", "【2】", " [9]", "`pip install x`", "`a[1]`", "(see below)"),
    *(GOOD, BAD, f"[the leave page]({GOOD})", f"[another page]({BAD})", f"![a chart]({BAD})"),
    *("hr@example.com", "notes.md", "\n\n```sh\ncurl " + BAD + " [1]\n```\n\n", "\n\n## Title\n\n"),
    *("\n- item", "\n1. step", "\n\n| a | b |\n| - | - |\n| 1 | `2` [1] |\n\n"),
]


def evidence():
    found = Evidence()
    found.add(PASSAGES)
    return found


def live(markdown):
    """Where the rendered text would link, and which images it would load."""
    inline = [child for block in RENDERER.parse(markdown) for child in block.children or ()]
    links = {token.attrs["href"] for token in inline if token.type == "link_open"}
    return links | {f"image {token.attrs['src']}" for token in inline if token.type == "image"}


def jumbles(seed, count):
    chance = random.Random(seed)
    return ("".join(chance.choices(PIECES, k=chance.randint(1, 10))) for _ in range(count))


def test_no_jumble_leaves_an_unvetted_link_or_any_image(count=4000):
    assert live(f"![a]({BAD}) evil.com <{GOOD}>") >= {f"image {BAD}", GOOD}
    found = evidence()
    for text in jumbles(1, count):
        assert live(Answer.vetted(text, found).text) <= SOURCED, text
        assert live(Answer.so_far(text, found).text) <= SOURCED, text


def test_someones_own_words_link_nowhere(count=2000):
    for text in jumbles(2, count):
        assert not live(as_markdown(text)), text


def test_ordinary_text_only_ever_grows_as_it_streams(count=60):
    chance, found = random.Random(3), evidence()
    for _ in range(count):
        parts = chance.choices(ORDINARY, k=6)
        text = "".join(part + chance.choice([" ", ". ", "，", "。", ", "]) for part in parts)
        shown = ""
        for end in range(len(text) + 1):
            now = Answer.so_far(text[:end], found).text
            assert now.startswith(shown), text[:end]
            shown = now
        assert Answer.vetted(text, found).text.startswith(shown)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("You get 23 da", "You get 23"),
        ("You", "You"),
        ("https", ""),
        ("每晚 480 元", "每晚 480 元"),
        ("See [the leave pa", "See"),
        ("Run `pip install ", "Run"),
        ("<think>The user wants ", ""),
    ],
)
def test_an_unfinished_answer_shows_what_is_settled(written, shown):
    assert Answer.so_far(written, evidence()).text == shown


@pytest.mark.parametrize(
    ("written", "vetted"),
    [
        (f"At {GOOD}.", f"At [{GOOD}]({GOOD})."),
        (f"![form]({GOOD})", f"[form]({GOOD})"),
        (f"[form]({BAD})", f"form (`{BAD}`)"),
        (f"{GOOD}?q=secret", f"`{GOOD}?q=secret`"),
        ("例子.com //localhost <tel:1>", "例子`.com` `//localhost` \\<tel:1>"),
        ("见evil.com。", "见`evil.com`。"),
        (f"`{BAD}`\n```\n{BAD}\n```", f"`{BAD}`\n```\n{BAD}\n```"),
        (
            "Version 1.2.3 costs 4.50, e.g. and/or 3 // 4",
            "Version 1.2.3 costs 4.50, e.g. and/or 3 // 4",
        ),
    ],
)
def test_only_a_sources_url_stays_live(written, vetted):
    assert vet_links(written, {GOOD}) == vetted


def test_a_url_ends_where_its_sentence_goes_on():
    text = f"({GOOD}), 见{BAD}。 https://w.example/A_(b)."
    assert urls_in(text) == {GOOD, BAD, "https://w.example/A_(b)"}


@pytest.mark.parametrize(
    ("written", "resolved", "titles"),
    [
        ("x [2] y [1] z [3]", "x [1] y [2] z [1]", ["B", "A"]),
        ("x [1-3]", "x [1][2]", ["A", "B"]),
        ("x【3，1】[^2]", "x[1][2]", ["B", "A"]),
        ("x [0] y [4].", "x y.", []),
        (f"x [1]({BAD})", "x [1]", ["A"]),
        ("`a[1]` in [2026]\n```\nb[2]\n```", "`a[1]` in [2026]\n```\nb[2]\n```", []),
    ],
)
def test_citations_are_numbered_by_source_in_order(written, resolved, titles):
    text, sources = resolve_citations(written, PASSAGES)
    assert (text, [source.title for source in sources]) == (resolved, titles)


def test_an_earlier_answer_loses_its_citations():
    assert without_citations("Yes [1][2], `a[1]`.") == "Yes, `a[1]`."


def test_only_prose_is_rewritten():
    text = "a `b` c\n\n~~~\nd\n~~~\n\n| e `f | g` h |\n|-|-|\n\ni ` j"
    assert rewrite_prose(text, str.upper) == (
        "A `b` C\n\n~~~\nd\n~~~\n\n| E \\`F | G\\` H |\n|-|-|\n\nI \\` J"
    )
