from agent.answering.evidence import Evidence
from knowledge.results import Passage


def read(*passages):
    return Evidence().add(passages).replace("<passage>\n", "").split("\n</passage>")[:-1]


def leave(text, source="us/leave.md", **facts):
    return Passage("handbook", source, "Leave", text, date="2026-03-01", **facts)


def test_a_path_is_told_once_unless_another_document_has_the_title():
    shown = read(leave("a"), leave("b"), leave("c", "uk/leave.md"), leave("d"))
    assert [text.strip().partition("\n")[0] for text in shown] == [
        "[1] Leave (us/leave.md, 2026-03-01)",
        "[2] Leave",
        "[3] Leave (uk/leave.md, 2026-03-01)",
        "[4] Leave (us/leave.md, 2026-03-01)",
    ]


def test_a_model_is_spared_only_what_says_nothing():
    kept = [
        "Use [the form](https://example.com/f) or [write](mailto:hr@example.com).",
        "Call rows[0](a.b), or see [2024](estimate).",
        "```\n[a](b/c)\n| x    | y |\n```",
        "| a |  | b c |",
        "Pay",
    ]
    cut = {
        "Pay\n\nSee [pensions](../pension.md), 见[年假](#leave)。": "See pensions, 见年假。",
        "| a      |    b |\n| ------ | ---: |": "| a | b |\n| --- | ---: |",
    }
    for text, expected in {**{text: text for text in kept}, **cut}.items():
        [shown] = read(leave(text, section="Rules › Pay"))
        assert shown.partition("\n")[2] == expected
