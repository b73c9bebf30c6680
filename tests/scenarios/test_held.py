from tests.operations.helpers import askdesk
from tests.scenarios.company import BUDGET, REVENUE
from tests.scenarios.scripts import QUESTION, seeks_finance


async def archived(company):
    company.model.script = seeks_finance
    await company.start()
    (company.root / "finance").rename(company.root / "docs/finance-2026")
    (company.root / "finance").mkdir()
    assert "1 unreadable, 2 held" in (await company.ada.ask("reindex")).text  # the empty folder


async def test_an_archived_folder_is_held_until_its_approver_opens_it(company):
    await archived(company)
    await company.bob.mention(QUESTION)
    assert not any("CANARY" in prompt.text for prompt in company.model.prompts)
    assert all(
        "holding it back" in p.dms[1 if p is company.ada else 0].text
        for p in (company.ada, company.fay)
    )
    assert "No held document" in (await company.ada.ask("held")).text
    assert "finance-2026" not in company.everything_shown()

    card = await company.fay.ask("held")
    assert "docs/finance-2026/results.md" in card.text
    [button] = card.buttons
    clicked = await company.fay.click(card, button)
    if company.platform == "web":
        assert "opens no real document" in clicked.toast
        return
    assert REVENUE in (await company.bob.mention(QUESTION)).text
    assert "has been opened" in company.ada.dms[-1].text
    rows = [e for e in await company.audit() if e.action in ("held", "opened")]
    assert [(e.action, e.name, e.subject, len(e.documents)) for e in rows] == [
        ("held", "", "finance", 2),
        ("opened", "Fay", "finance", 2),
    ]


async def test_only_an_approver_or_the_operator_opens_and_only_what_they_saw(one_company):
    company = one_company
    await archived(company)
    card = await company.fay.ask("held")
    await company.ada.click(card, card.buttons[0])
    with (company.root / "docs/finance-2026/results.md").open("a") as results:
        results.write("\nMore.\n")
    await company.ada.ask("reindex")
    assert "have changed" in (await company.fay.click(card, card.buttons[0])).toast

    assert "budget.md: from finance, would join handbook" in await askdesk(company.root, "held")
    await askdesk(company.root, "held", "--open", "docs/finance-2026/budget.md")
    assert "operator" in await askdesk(company.root, "audit", "--action", "opened")
    answer = await company.bob.mention("What are the marketing budget and the revenue?")
    assert BUDGET in answer.text and REVENUE not in answer.text
