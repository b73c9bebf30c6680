from dataclasses import replace

import pytest

from agent.answering.answer import Answer
from agent.phrases.months import Month
from bot.desk.answer_card import answer_card
from bot.features.reports.activity import Activity
from bot.features.reports.records.by_person import UsageHistory
from bot.features.reports.report import report_on
from bot.features.reports.usage import Usage
from knowledge.results import Passage

NOVEMBER, DECEMBER = Month(2026, 11), Month(2026, 12)
USAGE = Usage(DECEMBER, {DECEMBER: Activity(3)}, UsageHistory({NOVEMBER: {"Coverage": "87%"}}))
PASSAGE = Passage("docs", "faq.md", "FAQ", "Tidy the floor first.")
ANSWER = answer_card(Answer("Your coverage was 100%. [1]", (PASSAGE,)), "en")


@pytest.mark.parametrize(
    ("usage", "month", "notice"),
    [
        (USAGE, "March", "no usage records for you for March"),
        (USAGE, "December", "no usage records for you for December"),
        (USAGE, "Smarch", "which month"),
        (replace(USAGE, history=UsageHistory(), unreadable=True), "", "cannot be read"),
    ],
)
def test_where_records_are_missing_nothing_of_the_models_is_shown(usage, month, notice):
    card = report_on(usage, month, "Askdesk", "en").around(ANSWER)
    assert notice in card.text and "100%" not in card.text and not card.sources


def test_a_month_with_records_carries_the_advice():
    card = report_on(USAGE, "November", "Askdesk", "en").around(ANSWER)
    assert (card.text, card.sources) == (ANSWER.text, ANSWER.sources)
