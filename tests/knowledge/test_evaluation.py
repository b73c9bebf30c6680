import json
import math

import pytest

from config.errors import SetupError
from knowledge.evaluation.question_sets import Question, workspace_for
from knowledge.evaluation.scoring import Outcome, evaluate, summarize
from tests.knowledge.company import Company
from tests.speedups.processes import PYTHON


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_the_scores_follow_their_definitions():
    def outcome(relevant, sources, found, milliseconds):
        question = Question(question="?", relevant=list(relevant))
        return Outcome(question, list(sources), found, milliseconds, given=milliseconds != 10)

    result = summarize(
        [
            outcome("a", "abc", True, 10),
            outcome("bz", "abc", True, 20),
            outcome("d", "abcd", True, 30),
            outcome("z", "abc", False, 40),
            outcome("", "abc", False, 50),
        ]
    )
    assert (result.answerable, result.unanswerable) == (4, 1)
    assert (result.first, result.among_three, result.mrr) == (0.25, 0.5, (1 + 1 / 2 + 1 / 4) / 4)
    assert result.given_to_model == 0.75
    second = 1 / math.log2(3)
    assert result.ndcg == pytest.approx((1 + second / (1 + second) + 1 / math.log2(5)) / 4)
    assert (result.found_accuracy, result.median_ms, result.p95_ms) == (0.875, 30, 50)


async def test_a_set_with_its_own_corpus(tmp_path):
    corpus = lines(
        {"id": "../gym", "title": "Gym", "text": "The gym opens at six."},
        {"id": 2, "text": "Parking costs two euros."},
    )
    history = [{"speaker": "user", "text": "Is there a gym?"}, {"speaker": "agent", "text": "Yes."}]
    questions = lines(
        {"question": "When does it open?", "relevant": ["../gym"], "history": history},
        {"question": "What does parking cost?", "relevant": [2]},
    )
    Company(tmp_path).write({"corpus.jsonl": corpus, "questions.jsonl": questions})
    result = await evaluate(tmp_path, workspace_for(tmp_path, tmp_path / "scratch", None))
    assert (result.first, result.found_accuracy, result.problems) == (1, None, [])
    assert result.given_to_model == 1


async def test_questions_about_the_workspace_see_open_collections_only(company):
    questions = lines(
        {"question": "When is lunch?", "relevant": ["docs/canteen.txt"]},
        {"question": "What was the revenue?", "relevant": ["secret/results.md"]},
    )
    company.write({"set/questions.jsonl": questions})
    result = await evaluate(company.root / "set", company.workspace())
    assert result.mrr == 0.5
    assert [problem.source for problem in result.problems] == ["secret/results.md"]


async def test_a_bad_line_is_named(company):
    company.write({"set/questions.jsonl": "\n" + lines({"question": "When is lunch?"})})
    with pytest.raises(SetupError, match="line 2: relevant"):
        await evaluate(company.root / "set", company.workspace())


async def test_the_first_call_is_measured_on_a_folder_of_documents_and_questions(tmp_path):
    questions = lines(
        {"question": "gym?", "relevant": ["docs/gym.md"], "evidence": ["at  six", "nine|**ten**"]},
        {"question": "pool?", "relevant": ["docs/gym.md"], "evidence": ["at six", "25 metres"]}
        | {"history": ["How long is the pool?", "25 metres"], "pages": [3]},
        {"question": "Who won the cup?", "relevant": []},
    )
    gym = "The gym opens **at six**, and shuts at ten. " * 15
    Company(tmp_path).write({"docs/gym.md": gym, "questions.jsonl": questions})
    command = ["-m", "bot", "-C", tmp_path, "eval", tmp_path, "--json"]
    result = json.loads((ran := await PYTHON.run(*command)).stdout)
    assert ran.returncode == 0
    calls = result["first_call"]
    assert (result["first"], result["evidence_pages"], calls["all_evidence"]) == (1, 0, 0.5)
    assert len(gym) + 500 < calls["mean_bytes"] <= calls["largest_bytes"] < 10_000
    assert not (tmp_path / ".askdesk").exists()
