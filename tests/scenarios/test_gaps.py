"""Gaps: what counts, who sees it, and how one is closed."""

import asyncio

import pytest
from sqlalchemy import func, select

from bot.features.learning.gaps.board import GapBoard
from bot.store.escalations import Escalation
from bot.store.forgetting import forget
from bot.store.gaps import GapQuestion
from bot.store.learning import Comment
from tests.operations.helpers import askdesk
from tests.scenarios.company import DOCUMENTS
from tests.scenarios.test_helpdesk import with_teams
from tests.scenarios.test_learning import DOGS, DOGS_ANSWER, LEAVE, with_expert

DENTAL, VISION, LIFE = (f"Do we have {kind} insurance?" for kind in ("dental", "vision", "life"))
COMMENT = "What was wrong or missing?"


def told(account):
    return [dm.text for dm in account.dms if "You asked" in dm.text or "你问过" in dm.text]


async def opened(account, question):
    card = await account.ask("gaps")
    line = next(line for line in card.text.splitlines() if question in line)
    await account.click(card, f"Open {line.partition('.')[0].split()[-1]}")
    return card


def follow_up(company):
    return [shown for shown in company.emulator.shown if "Add a comment" in shown.buttons][-1]


async def test_near_misses_are_separate_gaps_to_answer_assign_and_dismiss(company):
    company.settings["collections"]["it"] = {
        "access": "open",
        "sources": ["it"],
        "experts": ["fay@example.com"],
    }
    await with_expert(company).start()
    eve, bob, gus = company.eve, company.bob, company.gus
    for question in (DENTAL, VISION, LIFE):
        await eve.mention(question)
    await gus.ask("hi, do we have dental insurance")
    assert "only experts and admins" in (await eve.ask("gaps")).text
    assert "No gaps" in (await company.fay.ask("gaps")).text
    listed = (await bob.ask("gaps")).text
    assert all(f"1 × {q}" in listed for q in (DENTAL, VISION, LIFE)) and "hi, do" not in listed

    card, late = await opened(bob, DENTAL), await opened(company.ada, DENTAL)
    late_form = (await company.ada.click(late, "Answer")).form
    answer = "Yes. Dental insurance is with Molar Mutual, and covers two cleanings a year."
    refused = await bob.fill(card, "Answer", {"Answer": answer, "Collection": "finance"})
    assert "Choose one of: handbook" in refused.toast and refused.form.inputs["Answer"] == answer
    await bob.submit(refused.form, {"Collection": "handbook"})
    assert "Gap answered" in card.text
    second = await company.ada.submit(late_form, {"Answer": "No."})
    assert "meanwhile" in second.toast and second.form.inputs["Answer"] == "No."
    [[to_eve], [to_gus]] = told(eve), told(gus)
    assert answer in to_eve and DENTAL in to_eve and answer in to_gus and "hi, do" in to_gus
    listed = (await bob.ask("gaps")).text
    assert DENTAL not in listed and VISION in listed and LIFE in listed

    await bob.click(card := await opened(bob, LIFE), "Dismiss")
    assert LIFE not in (await bob.ask("gaps")).text
    await bob.click(card, "Undo")
    await bob.click(card, "Assign")
    await bob.click(card, "it")
    [assigned] = [dm for dm in company.fay.dms if LIFE in dm.text]
    assert "Eve" not in assigned.text and LIFE in (await company.fay.ask("gaps")).text
    await company.fay.fill(assigned, "Reply", {"Your answer": "Twice your salary."})
    await company.fay.click(assigned, "Save as an answer")
    preview = company.fay.dms[-1]
    assert LIFE in preview.text
    await company.fay.fill(preview, "Edit", {"Question": "What is the death benefit?"})
    await company.fay.click(preview, "Save")
    assert len(told(eve)) == 2 and "Twice your salary." in told(eve)[1]
    assert LIFE not in (await company.ada.ask("gaps")).text


async def test_an_assigned_gap_is_one_question_that_follows_it(one_company):
    company = await with_teams(one_company).start()
    eve, gus, services = company.eve, company.gus, company.server.desk.services
    sent = await eve.send(DENTAL, channel=company.general["slack"])
    for question in (VISION, LIFE):
        await company.fay.mention(question)
    await company.ada.ask("gaps")
    board = GapBoard(services, await services.people.get(company.ada.id))
    ids = {gap.question: gap.id for gap in (await board.page(1, 10)).items}
    await asyncio.gather(*(board.assign(ids[LIFE], team) for team in ("it", "handbook", "it")))
    await board.assign(ids[LIFE], "handbook")
    await company.settled()
    assert "Open questions: 1" in (await company.ada.ask("queue")).text
    await company.bob.click(card := company.bob.dms[-1], "Pass on")
    await company.bob.fill(card, "it")
    await gus.fill(gus.dms[-1], "Close")
    await board.assign(ids[LIFE], "it")
    assert LIFE in (await gus.ask("queue")).text
    await gus.fill(await opened(gus, LIFE), "Answer", {"Answer": "Twice your salary."})
    assert "No questions" in (await gus.ask("queue")).text

    for question in (DENTAL, VISION):
        await board.assign(ids[question], "it")
    await company.settled()
    cards = gus.dms[-2:]
    assert all(question in "".join(c.text for c in cards) for question in (DENTAL, VISION))
    await company.emulator.delete(sent)
    await forget(services.database, services.agent.checkpoints, [company.fay.email])
    await company.wait(minutes=1)
    assert not [card for card in cards if "insurance" in card.text]
    assert not await company.scalar(select(func.max(Escalation.question)))


async def test_every_vote_and_comment_counts_and_can_be_read_in_full(company):
    await with_expert(company).start()
    answer = await company.eve.mention(LEAVE)
    comments = [f"{n}{'年假的天数不对。' * 120}完" for n in range(5)]
    writers = (company.eve, company.eve, company.gus, company.fay, company.fay)
    for person, comment in zip(writers, comments, strict=True):
        await person.click(answer, "Not helpful")
        await person.fill(follow_up(company), "Add a comment", {COMMENT: comment})
    await company.gus.click(answer, "Not helpful")
    card = await company.ada.ask("gaps")
    assert f"3 × {LEAVE}" in card.text and "3 × docs/leave.md" in card.text
    await company.ada.click(card, "Open 1")
    await company.ada.click(card, "Next")
    assert all(comment in "".join(card.versions) for comment in comments)
    assert "Next" not in card.buttons and "Eve" not in "".join(card.versions)


async def test_a_gap_closes_when_the_sentence_that_answers_is_new(one_company):
    company = await with_expert(one_company).start()
    eve, leave = company.eve, company.root / "docs/leave.md"
    await eve.click(await eve.mention(LEAVE), "Not helpful")
    for question in (DOGS, "Can I bring my child to the office?", "可以带狗来办公室吗？"):
        await eve.mention(question)
    assert f"2 × {DOGS}" in (await company.ada.ask("gaps")).text
    leave.write_text(DOCUMENTS["docs/leave.md"].replace("Book it", "Request it"))
    (company.root / "docs/pets.md").write_text(f"# Pets\n\n{DOGS_ANSWER}")
    await company.ada.ask("reindex")
    [news] = told(eve)
    assert DOGS_ANSWER in news and "你问过" in news
    listed = (await company.ada.ask("gaps")).text
    assert LEAVE in listed and "my child" in listed and DOGS not in listed

    leave.write_text(DOCUMENTS["docs/leave.md"].replace("23", "25"))
    await company.server.desk.services.knowledge.reindex()  # As the watcher does.
    await company.wait(hours=2)
    assert "25 days" in told(eve)[1] and len(told(eve)) == 2


async def test_private_questions_are_counted_by_document_and_comments_need_consent(one_company):
    company = await with_expert(one_company).start()
    eve, ada = company.eve, company.ada
    company.model.script = lambda _: "The documents do not say."
    await company.gus.ask("Is sick leave paid during probation?")
    await company.bob.ask("Why is the Wi-Fi so slow?")
    answer = await eve.ask("Can I take annual leave in half days?")
    listed = (await ada.ask("gaps")).text
    assert "2 × docs/leave.md\n1 × docs/wifi.md" in listed and "without consent: 3" in listed
    assert "3 unanswered" in (await ada.ask("status")).text
    await eve.click(answer, "Not helpful")
    await eve.fill(follow_up(company), "Add a comment", {COMMENT: "For my divorce"})
    await eve.click(answer, "Tell the admins (anonymously)")
    consent = "Show admins and experts my question and comment, without my name"
    await eve.fill(follow_up(company), "Add a comment", {COMMENT: "Mornings only", consent: True})
    card = await opened(company.bob, "half days")
    assert "Mornings only" in card.text
    assert "half days" not in str((await company.bob.click(card, "Answer")).form.inputs)
    shown = company.everything_shown(except_to=[eve])
    assert not any(word in shown for word in ("divorce", "probation", "so slow"))


async def test_lists_have_pages_and_erased_words_leave_nothing_behind(one_company):
    company = await with_expert(one_company).start()
    company.model.script = lambda _: "The documents do not say."
    things = "gym sauna crèche library canteen shower shuttle garden lockers printer piano dentist"
    sent = []
    for thing in things.split():
        sent.append(
            await company.eve.send(f"Is there a {thing}?", channel=company.general["slack"])
        )
        await company.settled()
    card = await company.ada.ask("gaps")
    await company.ada.click(card, "Next")
    assert card.buttons == ["Open 11", "Open 12", "Previous"]
    assert all(thing in "".join(card.versions) for thing in things.split())

    async def kept():
        counts = (select(func.count()).select_from(table) for table in (GapQuestion, Comment))
        return [await company.scalar(count) for count in counts]

    for answer in company.emulator.shown[:2]:
        await company.gus.click(answer, "Not helpful")
        await company.gus.fill(follow_up(company), "Add a comment", {COMMENT: "There is one"})
    assert await kept() == [12, 2]
    await company.emulator.delete(sent[0])
    await company.settled()
    assert await kept() == [11, 1]
    await askdesk(company.root, "forget", company.eve.email)
    assert await kept() == [0, 0]
    assert "no longer listed" in (await company.ada.click(card, "Open 11")).toast


@pytest.mark.parametrize("company", ["slack"], indirect=True)
@pytest.mark.parametrize("cited", ["Dustling-Guest", "23 days"])
async def test_a_follow_up_is_not_repeated_once_what_it_drew_on_is_restricted(company, cited):
    """The model is shown the page on Wi-Fi, whichever page it cites."""
    await with_expert(company).start()
    company.model.script = lambda prompt: f"{cited} [{prompt.number_of(cited)}]"
    thread = await company.eve.mention(
        "Which Wi-Fi do visitors use, and how much annual leave is there?"
    )
    assert ("Office Wi-Fi" in thread.text) == (cited == "Dustling-Guest")
    reworded = "Only what I said: it bears our name."  # So nothing in it can be cited.
    company.model.script = lambda prompt: reworded
    await company.eve.click(await company.eve.ask(DENTAL, under=thread), "Not helpful")
    await company.eve.click(follow_up(company), "Ask a person")
    assert reworded in (await opened(company.ada, DENTAL)).text
    draft = company.eve.dms[-1]
    assert reworded in draft.text

    (company.root / "docs/wifi.md").rename(company.root / "finance/wifi.md")
    await company.ada.ask("reindex")
    gap = await opened(company.ada, DENTAL)
    await company.eve.click(draft, "Send")
    for shown in (gap, company.bob.dms[-1]):
        assert DENTAL in shown.text and reworded not in shown.text


async def test_an_answer_is_not_repeated_if_its_thread_has_seen_too_much_to_record(
    one_company, monkeypatch
):
    monkeypatch.setattr("bot.turns.recording.MOST_SHOWN", 1)
    monkeypatch.setattr("bot.turns.recording.MOST_SEEN_EARLIER", 0)
    company = await with_expert(one_company).start()
    company.model.script = lambda prompt: "Ask the front desk."
    await company.eve.click(await company.eve.mention(DENTAL), "Not helpful")
    gap = await opened(company.ada, DENTAL)
    assert DENTAL in gap.text and "front desk" not in gap.text
