"""Reading the room: earlier messages, follow-ups, help channels, offices and first contact."""

import pytest

from tests.scenarios.company import Account

LEAVE = "How many days of annual leave do I get?"


async def chat(person, text, under=None):
    """Talk in the general channel without mentioning the bot."""
    channel = person.company.general[person.emulator.platform]
    sent = await person.send(text, channel=channel, thread=under and under.thread, mention=False)
    await person.company.settled()
    return sent


@pytest.mark.parametrize("words", ["can you answer this?", ""])
async def test_a_mention_can_point_at_someone_elses_question(company, words):
    await company.start()
    question = await chat(company.bob, "Which Wi-Fi network do visitors use?")
    await chat(company.gus, "No idea, sorry.", under=question)
    answer = await company.eve.ask(words, under=question)
    assert "Dustling-Guest" in answer.text
    seen = company.model.prompts[0].text
    assert "Bob: Which Wi-Fi network do visitors use?\nGus: No idea, sorry." in seen


async def test_it_hears_once_what_was_posted_between_two_mentions(company):
    await company.start()
    first = await company.eve.mention(LEAVE)
    await chat(company.bob, "We agreed on the week of the 14th.", under=first)
    await company.eve.ask("What about sick days?", under=first)
    await company.eve.ask("summarise this thread", under=first)
    assert company.model.prompts[-1].text.count("Bob: We agreed on the week of the 14th.") == 1


async def test_a_quoted_or_forwarded_message_is_read(both):
    await both.start()
    eve, bob = both.on["feishu"]["eve"], both.on["feishu"]["bob"]
    question = await chat(bob, "Which Wi-Fi network do visitors use?")
    assert "Dustling-Guest" in (await eve.mention("can you answer this?", quote=question)).text
    await eve.emulator.forward(eve.user, [question])
    await both.settled()
    assert "Dustling-Guest" in eve.dms[-1].text

    shared = {"is_share": True, "author_id": both.bob.user, "text": LEAVE, "ts": "1.000100"}
    assert "23 days" in (await both.eve.ask("any idea?", attachments=[shared])).text
    assert f"Bob: {LEAVE}" in both.model.prompts[-1].text


async def test_without_history_it_answers_and_says_what_it_could_not_see(company):
    await company.start()
    company.emulator.refuse("history")
    answer = await company.eve.ask(LEAVE, under=await chat(company.bob, "Morning all"))
    assert "23 days" in answer.text and "could not read the earlier messages" in answer.text


async def test_follow_ups_need_no_mention_until_someone_else_joins(company):
    await company.start()
    first = await company.eve.mention(LEAVE)
    assert "12 paid" in (await company.eve.ask("And sick days?", under=first, mention=False)).text
    for person, text in [(company.eve, "thanks!"), (company.bob, "Really?"), (company.eve, "Yes?")]:
        assert await person.ask(text, under=first, mention=False) is None


async def test_a_help_channel_is_answered_unprompted_but_only_from_a_good_source(company):
    general = f"{company.platform}:{company.general[company.platform]}"
    company.settings["channels"] = {general: {"help": True}}
    await company.start()
    assert "23 days" in (await company.eve.mention(LEAVE, mention=False)).text
    for text in ("Who painted the Mona Lisa?", "Annual leave is 23 days a year.", "help"):
        assert await company.bob.mention(text, mention=False) is None
    company.model.script = lambda _: "The documents do not say."
    assert await company.bob.mention("How many sick days are paid?", mention=False) is None


def add_collection(company, name, text):
    (company.root / name).mkdir()
    (company.root / name / "holidays.md").write_text(f"# Public holidays\n\n{text}")
    company.settings["collections"][name] = {"access": "open", "sources": [name]}


async def test_a_channel_can_be_limited_to_some_collections(one_company):
    company = one_company
    add_collection(company, "us", "There are eleven public holidays.")
    company.settings["channels"] = {f"slack:{company.general['slack']}": {"collections": ["us"]}}
    await company.start()
    await company.eve.mention(LEAVE)
    assert "23 days" not in company.model.prompts[0].text
    assert "search_restricted" not in company.model.prompts[0].tools


async def test_an_office_gets_its_own_policy_unless_it_asks_for_another(one_company):
    company = one_company
    add_collection(company, "us", "There are eleven public holidays.")
    add_collection(company, "cn", "There are thirteen public holidays.")
    (company.root / "people.csv").write_text("email,office\neve@example.com,Shanghai\n")
    offices = {"Shanghai": {"collections": ["cn"]}, "US": {"collections": ["us"]}}
    company.settings |= {"people": "people.csv", "offices": offices}
    await company.start()
    await company.eve.mention("How many public holidays are there for us?")
    await company.eve.mention("How many public holidays are there in the US?")
    own, asked_for = (prompt.text for prompt in company.model.prompts)
    assert "thirteen" in own and "eleven" not in own and 'office "Shanghai"' in own
    assert "eleven" in asked_for


async def test_first_contact_shows_what_the_bot_knows(company):
    company.settings["welcome"] = True
    kim = Account(company, company.emulator, "Kim")
    await company.start()
    await kim.ask(LEAVE)
    await kim.ask("Which Wi-Fi?")
    assert ["Questions to try" in dm.text for dm in kim.dms] == [False, True, False]
    for reply in (await company.eve.ask("hi"), await company.bob.mention("")):
        assert "What you can request" in reply.text and "How much annual leave" in reply.text


async def test_slacks_app_home_is_the_help(one_company):
    company = await one_company.start()
    home = await company.emulator.open_home(company.eve.user)
    assert "Leave, travel and the office" in home.text and "Salaries and pay bands" in home.text


async def test_a_question_after_a_bare_mention_needs_no_second_mention(one_company):
    company = await one_company.start()
    help = await company.eve.mention("")
    assert "23 days" in (await company.eve.ask(LEAVE, under=help, mention=False)).text


async def test_new_in_a_chat_with_guests_leaves_the_dm_alone(one_company):
    company = one_company
    shared = company.emulator.add_channel("partners", [company.eve.user, company.vic.user])
    await company.start()
    await company.eve.ask(LEAVE)
    await company.eve.ask("new", channel=shared)
    await company.eve.ask("And sick days?")
    assert LEAVE in company.model.prompts[-1].text


async def test_someone_named_by_their_enterprise_mailbox_is_found_and_is_one_person(both):
    feishu, fay = both.emulators["feishu"], both.on["feishu"]["fay"]
    feishu.people[fay.user].email, feishu.people[fay.user].enterprise_email = (
        "f@home.example",
        fay.email,
    )
    await both.start()
    people = both.server.desk.services.people
    assert {person.id for person in (await people.roster([fay.email])).people} == {
        fay.id,
        both.fay.id,
    }
    assert await people.is_among(await people.get(fay.id), [fay.email])
    assert await people.may_be(await people.get(both.fay.id), fay.id, "f@home.example")
    assert not await people.may_be(await people.get(both.bob.id), fay.id, "f@home.example")
