"""How sure a reply with no model is, and how it is laid out, on made-up places."""

from dataclasses import replace

import pytest

from agent.quoting.certainty import is_sure
from agent.quoting.places import Place
from agent.quoting.quotations import answer_from
from agent.turn import Turn
from knowledge.passages.statements import statements_in
from knowledge.results import Passage


def place(text, match=0.0):
    passage = Passage("handbook", "pay.md", "Pay", text)
    return Place(passage, "documents", list(statements_in(text)), match, rating=-1)


def quoted(best):
    turn = Turn("", "en", clearance=None, knowledge=None)
    turn.evidence.add([best.passage])
    return answer_from(best, turn)


def test_a_near_place_in_the_askers_language_is_a_rival_and_a_translation_is_none():
    english, chinese = "The stipend is $2000 a quarter.", "值班津贴为每季度两千美元。"
    for question, own, other in (("补偿是多少", chinese, english), ("stipend?", english, chinese)):
        assert is_sure(question, [place(own), place(other, -0.1)])
        assert not is_sure(question, [place(other), place(own, -0.1)])
        assert is_sure(question, [place(other), place(own, -2)])


def test_a_tables_padding_takes_no_room_in_a_quotation():
    rows = [("Grade", "Pay"), ("-" * 300, "-" * 300), *((f"G{n}", f"{n}00") for n in range(1, 6))]
    best = place("".join(f"| {grade:300} | {pay:300} |\n" for grade, pay in rows))
    quotation = quoted(best)
    assert "> | Grade | Pay |\n> | --- | --- |\n> | G1 | 100 |" in quotation
    assert "> | G5 | 500 |" in quotation


@pytest.mark.parametrize(
    ("text", "shown", "left_for_later"),
    [
        ("不得认定为工伤：\n\n(一)故意犯罪的；\n\n(二)醉酒的；", "不得认定为工伤", "犯罪"),
        ("You may not: …\n- smoke\n- drink", "You may not: …", "smoke"),
        (
            "In the office and with our clients, you may\nnot:\n- smoke\n- drink",
            "In the",
            "smoke",
        ),
        ("As a\ntech lead:\n* you plan\n* you teach\nwe pay for it", "As a", "plan"),
        (f"{'Long (very). ' * 90}Never:\n- smoke\n- drink", "Never:", "smoke"),
        ("At work:\n- You may not:\n  - smoke\n- Lunch is free", "At work:", "may not"),
    ],
)
def test_an_item_is_quoted_under_its_own_introduction(text, shown, left_for_later):
    whole = place(text)
    opening = quoted(replace(whole, lead=len(whole.statements) - 1)).partition("[1]")[0]
    assert "…\n> …" not in opening
    assert shown in opening and left_for_later not in opening
