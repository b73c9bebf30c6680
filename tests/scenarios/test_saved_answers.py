"""Saved answers: their list, their cards and their files."""

import shutil

from bot.features.learning.saved.answers import SavedAnswers
from tests.operations.helpers import askdesk, edit_desk
from tests.scenarios.test_learning import DOGS, DOGS_ANSWER, with_expert


async def saved(company, question=DOGS, text=DOGS_ANSWER):
    services = company.server.desk.services
    answers = SavedAnswers(services, await services.people.get(company.bob.id))
    answer = await answers.create("handbook", question, text)
    await company.settled()
    return company.root / f"saved-answers/handbook/{answer.id}.md"


async def test_the_list_has_pages_and_a_long_answer_can_be_edited(company):
    await with_expert(company).start()
    long = "\n\n".join(
        f"Step {n}: " + "open \\\\print01\\floor3 and wait. " * 12 + "Done." for n in range(10)
    )
    file = await saved(company, "How do I print?", long)
    services = company.server.desk.services
    answers = SavedAnswers(services, await services.people.get(company.bob.id))
    for number in range(11):
        await answers.create("handbook", f"Where is room {number}?", "Upstairs.")
    card = await company.bob.ask("saved")
    assert "Saved answers (12)" in card.text
    await company.bob.click(card, "Next")
    await company.bob.click(card, "Open 12")
    await company.bob.fill(card, "Edit", {"Question": "How do I use the printer?"})
    assert len(long) > 3000 and file.read_text().startswith(
        f"# How do I use the printer?\n\n{long}\n"
    )
    await company.bob.click(card, "Back")
    assert "Page 2 of 2" in card.text


async def test_every_card_follows_an_edit_by_hand_and_a_confirmed_retraction(company):
    await with_expert(company).start()
    bob, ada, file = company.bob, company.ada, await saved(company)
    his = await bob.ask("saved")
    file.write_text(edited := file.read_text().replace("Fridays", "Tuesdays"))
    hers = await ada.ask("saved")
    assert "Tuesdays" in hers.text and "Tuesdays" in his.text and "Fridays" not in his.text
    assert his.text.count("Answered by") == 1 and file.read_text() == edited

    await ada.click(hers, "Retract")
    assert "Retract this answer?" in hers.text and file.exists()
    await ada.click(hers, "Retract")
    assert not file.exists() and not his.buttons and "not in the documents" in his.text
    assert "no saved answers" in (await bob.ask("saved")).text
    trail = [(entry.action, entry.name) for entry in await company.audit()]
    assert trail == [("saved", "Bob"), ("saved", ""), ("retracted", "Ada")]


async def test_files_are_written_again_and_the_newer_side_wins(one_company, tmp_path):
    company = await with_expert(one_company).start()
    bob, file, other = company.bob, await saved(company), await saved(company, "Cats?", "Never.")
    shutil.rmtree(company.root / "saved-answers")
    await company.wait()
    assert DOGS_ANSWER in file.read_text()
    away = other.rename(tmp_path / "away.md")
    assert "Cats?" not in (await bob.ask("saved")).text
    away.rename(other)
    assert "Cats?" in (await bob.ask("saved")).text

    await askdesk(company.root, "backup", tmp_path / "backup.zip")
    file.write_text(file.read_text().replace("Fridays", "Mondays"))
    await company.wait()
    await company.stop()
    await askdesk(company.root, "restore", tmp_path / "backup.zip")
    await company.start()
    assert "Mondays" in (await bob.ask("saved")).text

    # As an upgrade finds them: no notes, one file edited, and one deleted.
    await company.stop()
    (company.root / "saved-answers/.answers.json").unlink()
    edit_desk(company, "UPDATE saved_answers SET file_leads = 1")
    file.write_text(f"# {DOGS}\n\nOnly guide dogs.\n")
    other.unlink()
    await company.start()
    listed = (await bob.ask("saved")).text
    assert "Only guide dogs." in listed and "Cats?" not in listed and not other.exists()
