import json

import pytest

from agent.answering.answer import Answer
from agent.evaluation import Attempt
from config.texts.answers import NOT_IN_DOCUMENTS
from tests.emulators.model import ModelServer
from tests.scenarios.company import COLLECTIONS, write_workspace
from tests.speedups.processes import PYTHON

CORPUS = [
    {"id": "leave", "title": "Leave", "text": "Employees get 23 days of annual leave."},
    {"id": "wifi", "title": "Wi-Fi", "text": "Visitors join the network Dustling-Guest."},
]
QUESTIONS = {
    "How much annual leave?": (["leave"], ["23 days"], "You get **23** days. [1]"),
    "Which network do visitors join?": (["wifi"], ["Dustling-Guest"], "Any network. [1]"),
    "How many days of leave?": (["leave"], [], "The documents do not say."),
    "Who won the cup?": ([], [], "The documents do not say."),
    "Who founded Rome?": ([], [], "Romulus did."),
}


@pytest.mark.parametrize(
    ("answer", "expected", "present"),
    [
        ("每晚 ４８０ 元。", "480元", True),
        ("One Billion rows", "one  billion.", True),
        ("23 days", "3 days", False),
        ("Some [1]", "1", False),
    ],
)
def test_expected_text_is_found_as_a_reader_would_find_it(answer, expected, present):
    assert Attempt(["a"], [expected], Answer(answer), False, 0).has_expected_text is present


@pytest.mark.parametrize(
    ("answer", "declined"),
    [
        (NOT_IN_DOCUMENTS("en"), True),
        (NOT_IN_DOCUMENTS("zh"), True),
        ("The documents don’t mention it.", True),
        ("Sorry, I can't find that.", True),
        ("文档中未提及这一点。", True),
        ("You do not get any leave.", False),
        ("实习生没有年假。", False),
        ("", False),
    ],
)
def test_only_an_answer_that_admits_it_has_declined(answer, declined):
    assert Attempt([], [], Answer(answer), False, 0).declined is declined


async def test_eval_scores_whole_answers_with_the_workspaces_model(tmp_path):
    questions = [{"question": q, "relevant": r, "answers": a} for q, (r, a, _) in QUESTIONS.items()]
    for name, lines in (("corpus", CORPUS), ("questions", questions)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    async with ModelServer(lambda prompt: QUESTIONS[prompt.question][2]) as model:
        settings = {"collections": COLLECTIONS, "model": model.settings()}
        write_workspace(tmp_path, settings, model.secrets())
        command = ("-m", "bot", "-C", tmp_path, "eval", tmp_path, "--answers", "--json")
        scores = json.loads((await PYTHON.run(*command)).stdout)
    assert scores["first"] == 1 and scores["answers"].pop("median_ms") > 0
    assert scores["answers"] == pytest.approx(
        {
            "expected_text": 1 / 2,
            "right_source": 2 / 3,
            "declined": 1 / 2,
            "wrongly_declined": 1 / 3,
            "unsupported": 1 / 5,
            "model_failures": 0,
        }
    )
