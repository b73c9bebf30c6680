"""Forms, on every platform."""

import logging
from dataclasses import replace

from bot.chat.cards import Button, Card, Checkbox, Form
from bot.chat.events import Place, Reaction
from tests.scenarios.test_helpdesk import sent_on
from tests.scenarios.test_learning import DOGS, with_expert

EDIT = Card(title="Request", buttons=(Button("Edit", "edit"),), private=True)


def choice_of(texts):
    boxes = tuple(Checkbox(f"row{n}", f"Row {n}", n == 1, text) for n, text in enumerate(texts))
    return replace(EDIT, form=Form("Choose", boxes, Button("Save", "save"), Button("Back", "back")))


async def test_each_box_shows_its_whole_text_and_no_log_does(company, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, "bot")
    await company.start()
    desk, fay, clicks = company.server.desk, company.fay, []
    chat = desk.services.chats[company.platform]
    texts = [f"Band {n} | *CANARY* <!here> <at id=all></at> 薪资 & {n}000" for n in range(39)]
    texts.append(" A long paragraph.\nhttps://example.com/a" * 120)
    card = choice_of(texts)

    async def react(click):
        clicks.append(click)
        return Reaction(card=card if click.action == "edit" else EDIT)

    monkeypatch.setattr(desk, "click", react)
    await chat.post(Place.dm(company.platform, fay.user), EDIT, "key")
    await company.settled()
    form = (await fay.click(fay.dms[-1], "Edit")).form
    await fay.submit(form, {"Row 39": True})

    assert form.texts == {f"Row {n}": text for n, text in enumerate(texts)}
    assert all(text in form.text for text in texts)
    assert [name for name, ticked in clicks[-1].inputs.items() if ticked] == ["row1", "row39"]
    assert "CANARY" in company.everything_shown()
    assert "CANARY" not in company.everything_shown(except_to=[fay]) + caplog.text
    assert not fay.dms[-1].pings + fay.dms[-1].fetched
    assert chat.fits(card) and not chat.fits(choice_of(["薪" * 50_000]))
    assert chat.fits(choice_of(["x"] * 101)) == (company.platform == "web")


async def test_nothing_that_is_typed_is_cut_or_lost(company):
    bob, ada = company.bob, company.ada
    await with_expert(company).start()
    await sent_on(company, await company.eve.mention(DOGS))
    [card], long = bob.dms, "Dogs are welcome." * 66 + " On a lead."
    sent = await bob.fill(card, "Reply", {"Your answer": long})
    if company.platform == "feishu":  # Its client cuts what is pasted into one box.
        assert "a box is full" in sent.toast and sent.form.inputs["Your answer"] == long[:1000]
        await bob.submit(sent.form, {"Your answer (2)": long[1000:]})
    assert any(long in shown.text and shown.channel for shown in company.emulator.shown)
    await bob.click(card, "Save as an answer")
    await bob.click(card := bob.dms[-1], "Save")

    typed = {"Question": "May dogs come in?", "Collection": "pay"}
    refused = await bob.fill(card, "Edit", typed)
    assert "Choose one of" in refused.toast and typed.items() <= refused.form.inputs.items()
    await ada.fill(await ada.ask("saved"), "Edit", {"Question": "Are pets allowed?"})
    stale = await bob.submit(refused.form, {"Collection": "handbook"})
    assert "changed" in stale.toast and stale.form.inputs["Question"] == typed["Question"]
    assert (await bob.submit(stale.form)).form is None
    [file] = (company.root / "saved-answers/handbook").iterdir()
    assert file.read_text().startswith(f"# May dogs come in?\n\n{long}\n")
