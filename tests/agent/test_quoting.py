"""How sure a reply with no model is, and how it is laid out, on made-up places."""

from agent.quoting.certainty import is_sure
from agent.quoting.places import Place
from agent.quoting.quotations import answer_from
from agent.turn import Turn
from knowledge.passages.statements import statements_in
from knowledge.results import Passage


def place(text, match=0.0):
    passage = Passage("handbook", "pay.md", "Pay", text)
    return Place(passage, "documents", list(statements_in(text)), match, rating=-1)


def test_a_near_place_in_the_askers_language_is_a_rival_and_a_translation_is_none():
    english, chinese = "The stipend is $2000 a quarter.", "值班津贴为每季度两千美元。"
    for question, own, other in (("补偿是多少", chinese, english), ("stipend?", english, chinese)):
        assert is_sure(question, [place(own), place(other, -0.1)])
        assert not is_sure(question, [place(other), place(own, -0.1)])
        assert is_sure(question, [place(other), place(own, -2)])


def test_a_tables_padding_takes_no_room_in_a_quotation():
    rows = [("Grade", "Pay"), ("-" * 300, "-" * 300), *((f"G{n}", f"{n}00") for n in range(1, 6))]
    best = place("".join(f"| {grade:300} | {pay:300} |\n" for grade, pay in rows))
    turn = Turn("pay by grade", "en", clearance=None, knowledge=None)
    turn.evidence.add([best.passage])
    quotation = answer_from(best, turn)
    assert "> | Grade | Pay |\n> | --- | --- |\n> | G1 | 100 |" in quotation
    assert "> | G5 | 500 |" in quotation
