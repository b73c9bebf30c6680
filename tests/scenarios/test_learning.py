"""Feedback, experts, saved answers, gaps and the answer cache."""

import pytest

from tests.scenarios.company import DOCUMENTS, REVENUE
from tests.scenarios.scripts import QUESTION, asked
from tests.scenarios.test_helpdesk import sent_on

LEAVE = "How many days of annual leave do I get?"
DOGS = "Can I bring my dog to the office?"
DOGS_ANSWER = "Dogs are welcome in the office on Fridays."


def knows_leave_and_dogs(prompt):
    topic = "Fridays" if "dog" in prompt.question else "annual leave"
    found = [f"{text} [{n}]" for n, text in prompt.passages.items() if topic in text]
    wanted = "dog" in prompt.question or "leave" in prompt.question
    return found[0] if found and wanted else "The documents do not say."


def with_expert(company):
    company.settings["collections"]["handbook"]["experts"] = ["bob@example.com"]
    company.model.script = knows_leave_and_dogs
    return company


async def test_an_unhelpful_answer_takes_a_comment_that_reaches_the_admins(company):
    await with_expert(company).start()
    answer = await company.eve.mention(LEAVE)
    assert answer.buttons == ["Helpful", "Not helpful"]
    assert "Thanks" in (await company.bob.click(answer, "Helpful")).toast
    await company.eve.click(answer, "Not helpful")
    sorry = next(shown for shown in company.emulator.shown if "Add a comment" in shown.buttons)
    assert sorry.thread == answer.thread and "Ask a person" in sorry.buttons
    await company.eve.fill(sorry, "Add a comment", {"What was wrong or missing?": "It is 25 now"})
    gaps = (await company.ada.ask("gaps")).text
    assert f"1 × {LEAVE}" in gaps and "It is 25 now" in gaps and "1 × docs/leave.md" in gaps
    assert "Eve" not in gaps


async def test_an_experts_reply_reaches_the_asker_and_then_everyone(company):
    await with_expert(company).start()
    answer = await company.eve.mention(DOGS)
    await sent_on(company, answer)
    await company.bob.fill(company.bob.dms[0], "Reply", {"Your answer": DOGS_ANSWER})
    await company.bob.click(company.bob.dms[0], "Save as an answer")
    card = company.bob.dms[-1]
    assert "Save this as an answer?" in card.text and not (company.root / "saved-answers").exists()
    await company.bob.click(card, "Save")
    [file] = (company.root / "saved-answers/handbook").iterdir()
    assert file.read_text().startswith(f"# {DOGS}\n\n{DOGS_ANSWER}\n\nAnswered by Bob on 20")
    again = await company.gus.mention("Are dogs allowed in the office?")
    assert DOGS_ANSWER in again.text and DOGS in again.text and not again.links

    for _ in ("ask", "confirm"):
        await company.bob.click(card, "Retract")
    assert DOGS_ANSWER not in (await company.gus.mention("Are dogs allowed in the office?")).text
    assert not file.exists()


async def test_a_question_from_a_dm_is_not_saved_in_its_askers_words(one_company):
    company = await with_expert(one_company).start()
    await sent_on(company, await company.eve.ask(DOGS))
    await company.bob.fill(company.bob.dms[0], "Reply", {"Your answer": DOGS_ANSWER})
    await company.bob.click(company.bob.dms[0], "Save as an answer")
    preview = company.bob.dms[-1]
    assert (
        DOGS_ANSWER in preview.text and DOGS not in preview.text and "Save" not in preview.buttons
    )


async def test_an_answer_that_cannot_be_written_is_not_left_looking_saved(one_company):
    company = await with_expert(one_company).start()
    (company.root / "saved-answers").write_text("A file is in the folder's way.")
    answer = await company.eve.mention(DOGS)
    await company.bob.ask(DOGS_ANSWER, under=answer, mention=False)
    await company.bob.click(await company.bob.ask("save", under=answer), "Save")
    assert "could not change the file" in company.bob.dms[0].text
    assert "Save" in company.bob.dms[0].buttons


async def test_a_reply_in_a_thread_can_be_saved_edited_and_reviewed(company):
    await with_expert(company).start()
    answer = await company.eve.mention(DOGS)
    await company.bob.ask("Dogs are welcome on Mondays.", under=answer, mention=False)
    assert "only experts and admins" in (await company.gus.ask("save", under=answer)).text
    preview = await company.bob.ask("save", under=answer)
    assert DOGS in preview.text and "Mondays" in preview.text
    assert "Only its author" in (await company.eve.click(preview, "Save")).toast
    assert "Choose one of" in (await company.bob.fill(preview, "Edit", {"Collection": "pay"})).toast
    await company.bob.fill(preview, "Edit", {"Answer": DOGS_ANSWER})
    await company.bob.click(preview, "Save")
    assert DOGS_ANSWER in (await company.gus.ask(DOGS)).text
    assert "Retract" in (await company.ada.ask("saved")).buttons
    await company.wait(days=181)
    await company.wait(days=1)
    [review] = [dm for dm in company.bob.dms if "Is it still right?" in dm.text]
    assert review.buttons == ["Still right", "Edit", "Retract"]


async def test_the_weekly_digest_has_the_gaps_that_are_open(one_company):
    company = await with_expert(one_company).start()
    await company.wait()  # for this week's digest, which has nothing to say
    await company.eve.mention("Is there a gym discount?")
    await company.eve.mention(DOGS)
    await company.gus.mention("Are dogs allowed in the office?")
    await company.gus.mention("可以带狗来办公室吗？")
    gaps = (await company.ada.ask("gaps")).text
    assert f"1. 3 × {DOGS}\n2. 1 × Is there a gym discount?" in gaps

    (company.root / "docs/pets.md").write_text(f"# Pets\n\n{DOGS_ANSWER}")
    await company.ada.ask("reindex")
    await company.wait(days=7)
    await company.wait(minutes=1)
    [_, _, digest] = company.ada.dms
    assert "gym discount" in digest.text and DOGS not in digest.text


async def test_no_wording_from_a_dm_reaches_an_admin_without_consent(one_company):
    company = await with_expert(one_company).start()
    gym = await company.eve.ask("Is there a gym discount?")
    for person in (company.bob, company.bob, company.gus):
        await person.ask("new")
        await person.ask("Can I work from Antarctica?")
    assert "gym" not in (await company.ada.ask("gaps")).text
    await company.eve.click(gym, "Tell the admins (anonymously)")
    await company.eve.ask("Can I work from Antarctica?")
    gaps = (await company.ada.ask("gaps")).text
    assert "1 × Is there a gym discount?" in gaps and "Antarctica" not in gaps
    assert "not shown without consent: 4" in gaps
    await company.eve.mention("Can I please work from Antarctica?")
    assert "5 × Can I please work from Antarctica?" in (await company.ada.ask("gaps")).text


async def test_a_restricted_conversation_gives_up_only_the_askers_own_words(one_company):
    company = with_expert(one_company)
    eve, (_, card) = company.eve, await asked(company)
    await company.fay.click(card, "Approve")
    assert eve.dms[0].buttons == ["Helpful", "Not helpful"]
    company.model.script = lambda _: f"The documents do not say, unlike {REVENUE}."
    answer = await eve.ask(DOGS)
    assert "Ask a person" in answer.buttons
    for shown in eve.dms[:2]:
        await eve.click(shown, "Not helpful")
    assert sum("Add a comment" in dm.buttons for dm in eve.dms) == 2
    assert DOGS not in (await company.ada.ask("gaps")).text
    await eve.click(answer, "Tell the admins (anonymously)")
    gaps = (await company.ada.ask("gaps")).text
    assert DOGS in gaps and QUESTION not in gaps
    await eve.click(answer, "Ask a person")
    await eve.click(eve.dms[-1], "Send")
    assert DOGS in company.bob.dms[0].text
    assert "CANARY" not in company.everything_shown(except_to=[eve, company.fay])


async def test_a_repeated_question_costs_no_model_call(company):
    await company.start()
    first = await company.eve.mention(LEAVE)
    again = await company.bob.mention(LEAVE.lower().rstrip("?"))
    assert again.text == first.text and len(company.model.prompts) == 1
    await company.eve.ask(LEAVE, under=first)
    assert len(company.model.prompts) == 2


@pytest.mark.parametrize("change", ["document", "vote", "model", "prompt"])
async def test_a_cached_answer_does_not_outlive_what_it_came_from(one_company, change):
    company = await one_company.start()
    first = await company.eve.mention(LEAVE)
    if change == "vote":
        await company.eve.click(first, "Not helpful")
    elif change == "document":
        (company.root / "docs/leave.md").write_text(DOCUMENTS["docs/leave.md"].replace("23", "25"))
        await company.ada.ask("reindex")
    elif change == "model":
        company.settings["model"]["temperature"] = 0.1
        await company.reload()
    else:
        (company.root / "prompts").mkdir()
        (company.root / "prompts/system.md").write_text("Be brief.")
        await company.reload()
    await company.bob.mention(LEAVE)
    assert len(company.model.prompts) == 2


async def test_answers_from_restricted_passages_are_never_cached(one_company):
    company = await one_company.start()
    for text in (QUESTION, "new", QUESTION):
        await company.fay.ask(text)
    assert len(company.model.prompts) == 2
