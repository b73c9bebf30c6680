import pytest

from knowledge.passages.statements import best_matches, joined, statements_in
from knowledge.results import Passage

HEAD = "| Band | Role | Pay |\n| --- | --- | --- |\n"
ROWS = ["| L5 | Engineer | 90 |", "| L5 | Designer | 5 |", "| L6 | Engineer | 120 |"]
TABLE = HEAD + "\n".join(ROWS)
PROSE = "We bid for Teapot. The price is secret. Freight is slow, e.g. to\nislands. 价格不变。好。"


def test_sentences_and_rows_join_up_again_and_gaps_show():
    text = f"{PROSE}\n\n{TABLE}\n\n1. Sign it.\n2. Send it."
    statements = list(enumerate(statements_in(text)))
    assert [statement.alone for _, statement in statements] == [
        "We bid for Teapot.",
        "The price is secret.",
        "Freight is slow, e.g. to\nislands.",
        "价格不变。",
        "好。",
        "Band: L5 · Role: Engineer · Pay: 90",
        "Band: L5 · Role: Designer · Pay: 5",
        "Band: L6 · Role: Engineer · Pay: 120",
        "1. Sign it.",
        "2. Send it.",
    ]
    assert joined(statements) == text
    some = [statements[0], statements[3], statements[7]]
    assert joined(some) == f"We bid for Teapot. … 价格不变。\n\n{HEAD}{ROWS[2]}"


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        (TABLE, "pay of an L5 engineer", {0}),
        (TABLE, "L5 and L6 engineers", {0, 2}),
        (TABLE, "the pay bands", {0, 1, 2}),
        (TABLE, "what does a principal developer get as pay", set()),
        (PROSE, "the bid for Teapot", {0, 1}),
        ("Ann's bonus is 5. Bo's bonus is 7.", "Ann's bonus", {0}),
    ],
)
def test_a_question_singles_out_statements(text, question, expected):
    passage = Passage("pay", "pay/a.md", "Notes", text)
    assert best_matches(question, [(passage, s) for s in statements_in(text)]) == expected


def test_a_word_of_the_heading_singles_out_the_sentence_that_has_it():
    text = "Margins rose. Profit was 4 million. Cash stood at 62 million."
    passage = Passage("finance", "finance/a.md", "Results", text, section="Profit and cash")
    assert best_matches("how much cash", [(passage, s) for s in statements_in(text)]) == {2}


def test_a_row_keeps_the_banner_that_it_stands_under():
    years = f"{HEAD}| 2025 | | |\n{ROWS[0]}\n| 2026 | | |\n{ROWS[2]}\n| L5 | Engineer | 95 |"
    passage, statements = Passage("pay", "pay/a.md", "Notes", years), list(statements_in(years))
    assert best_matches("L5 in 2026", [(passage, s) for s in statements]) == {2}
    assert statements[2].alone == "2026 · Band: L5 · Role: Engineer · Pay: 95"
    assert joined([(2, statements[2])]) == f"{HEAD}| 2026 | | |\n| L5 | Engineer | 95 |"
