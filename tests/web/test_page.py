"""The page, in a real browser."""

from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
import pytest_asyncio
from playwright.async_api import expect
from yarl import URL

from bot.chat.cards import Button, Card, Chart, Field, Quote, Source
from bot.chat.events import Place, Reaction
from bot.web.chat import Playground
from tests.emulators.platform import until
from tests.web.browser import chromium
from tests.web.harness import ANSWER, EDIT, REQUEST, serving

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=20_000)

DM = Place.dm("web", "employee")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
def chat(workspace):
    return Playground(workspace)


@pytest_asyncio.fixture(loop_scope="module")
async def server():
    async with AsyncExitStack() as stack:
        yield stack


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser, server, chat, desk):
    url = await server.enter_async_context(serving(chat, desk))
    page = await browser.new_page(locale="en-US")
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(url) or problems.append(request))
    page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
    await page.goto(url + chat.entry_path)
    await expect(page.get_by_text("Welcome, employee.")).to_be_visible()
    yield page
    await page.close()
    assert problems == []


async def write(page, text, pane="#chat"):
    await page.evaluate("new Promise(requestAnimationFrame)")  # A click shows in the next frame.
    await page.fill(f"{pane} textarea", text)
    await page.press(f"{pane} textarea", "Enter")


async def test_a_suggested_question_gets_a_streamed_answer_with_its_source(page, chat, desk):
    await page.get_by_role("button", name="What does error E04 mean?").click()
    [message] = await until(lambda: desk.messages)
    assert (message.text, message.place.direct) == ("What does error E04 mean?", True)

    stream = await chat.stream(message.place, "employee", Card(note="Searching"), "key")
    await expect(page.locator(".activity")).to_have_text("Searching")
    await stream.show("Your **side brush**", "Writing")
    await expect(page.locator(".message .card")).to_have_text("Your side brushWriting")
    await stream.finish(ANSWER)
    await page.get_by_role("button", name="Source 1").click()
    await expect(page.locator("#source blockquote")).to_have_text(ANSWER.sources[0].passage)
    await expect(page.locator(".activity")).to_have_count(0)
    await page.keyboard.press("Escape")
    await expect(page.locator("#source")).to_be_hidden()


async def test_a_mention_opens_its_thread(page, chat, desk):
    await page.click("#chat-general")
    await expect(page.locator("h1")).to_have_text("general")
    await write(page, "Is it worn?")
    [question] = await until(lambda: desk.messages)
    await chat.post(question.place, ANSWER, "key")
    await expect(page.locator("#thread")).to_contain_text("side brush is worn")

    await page.locator("#thread").get_by_label("Mention Askdesk").uncheck()
    await write(page, "Thanks", "#thread")
    await expect(page.locator("#chat .replies")).to_contain_text("2 replies")
    await until(lambda: len(desk.messages) == 2)
    assert [(m.addressed, m.place.thread) for m in desk.messages] == [
        (True, question.id),
        (False, question.id),
    ]


async def test_an_approver_sees_a_badge_and_edits_a_request(page, chat, desk):
    desk.reactions = {
        "edit": Reaction(card=replace(REQUEST, form=EDIT)),
        "preview": Reaction("Not that"),
    }
    await chat.post(Place.dm("web", "approver"), REQUEST, "key")
    await expect(page.locator("#person-approver .badge")).to_have_text("1")
    await expect(page.locator("body")).not_to_contain_text("48.2")

    await page.click("#person-approver")
    await expect(page.locator(".quote")).to_contain_text("48.2")
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Search for").fill(query := "profit" * 200)
    await page.get_by_label("Q4 | <b>48</b>").uncheck()
    await page.get_by_role("button", name="Preview").click()
    await expect(page.locator("dialog .problem")).to_have_text("Not that")
    desk.reactions["preview"] = Reaction("Changed", replace(REQUEST, quotes=()))
    await page.get_by_role("button", name="Preview").click()
    await expect(page.locator(".toast")).to_have_text("Changed")
    await expect(page.locator(".quote, dialog")).to_have_count(0)
    click = desk.clicks[-1]
    assert (click.user, click.inputs) == ("approver", {"query": query, "keep": False})

    await page.click("#person-employee")
    await expect(page.get_by_text("Welcome, employee.")).to_be_visible()
    await expect(page.locator(".message, .badge")).to_have_count(0)


async def test_people_edit_and_delete_their_own_messages(page, desk):
    await page.locator("#chat textarea").fill("Helo")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Edit message").click()
    await page.locator("dialog textarea").fill("Hello")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator(".typed")).to_have_text("Hello")
    await page.get_by_role("button", name="Delete message").click()
    await expect(page.locator(".message")).to_have_count(0)
    await until(lambda: len(desk.revisions) == 2)
    assert [r.said and r.said.text for r in desk.revisions] == ["Hello", None]


async def test_news_between_press_and_release_does_not_lose_the_click(page, chat):
    await page.hover("#person-approver")
    await page.mouse.down()
    await chat.post(Place.dm("web", "approver"), REQUEST, "key")
    await page.evaluate(
        """async () => {
          const app = document.querySelector("script[type=module]").src;
          const { state } = await import(new URL("state.js", app));
          while (!state.unread.direct.approver) await new Promise(requestAnimationFrame);
          return new Promise(requestAnimationFrame);
        }"""
    )
    await page.mouse.up()
    await expect(page.locator(".quote")).to_contain_text("48.2")


async def test_text_stays_text(page, chat):
    text = '<img src="/x" class="forged">'
    await write(page, text)
    card = Card(
        title=text,
        fields=(Field(text, text),),
        charts=(Chart(text, (text,), (1,)),),
        text=f"{text} ![a](/x)",
        quotes=(Quote(text, text),),
        sources=(Source(1, text, text, passage=text),),
        note=text,
        buttons=(Button(text, "a"),),
    )
    await chat.post(DM, card, "key")
    await page.click(".source")
    await expect(page.locator("#source blockquote")).to_have_text(text)
    await expect(page.locator(".typed")).to_have_text(text)
    await expect(page.locator(".forged, img:not(.avatar)")).to_have_count(0)


async def test_a_chart_leaves_its_gaps_open(page, chat):
    chart = Chart("Coverage", tuple("ABCDE"), (0, 85.5, None, 90, 93), "%")
    await chat.post(DM, Card(charts=(chart,)), "key")
    await expect(page.locator(".chart .value")).to_have_text(["0%", "85.5%", "90%", "93%"])
    assert (await page.get_attribute(".chart .line", "d")).count("M") == 2


async def test_enter_sends_only_outside_a_composition(page, desk):
    await page.set_input_files(
        "input[type=file]", {"name": "说明.txt", "mimeType": "text/plain", "buffer": b"abc"}
    )
    await page.fill("textarea", "年假")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        await page.dispatch_event("textarea", "keydown", {"key": "Enter", **composing})
    await page.press("textarea", "Shift+Enter")
    await page.keyboard.type("PTO")
    await page.keyboard.press("Enter")
    [message] = await until(lambda: desk.messages)
    assert (message.text, message.attachments[0].name) == ("年假\nPTO", "说明.txt")


async def test_a_message_that_was_not_stored_comes_back(page, desk):
    desk.broken = True
    await write(page, "Hello")
    await expect(page.locator(".toast")).to_contain_text("not sent")
    await expect(page.locator("textarea")).to_have_value("Hello")
    await expect(page.locator(".message")).to_have_count(0)


async def test_the_page_reconnects_after_a_restart(page, server, chat, desk, workspace):
    await chat.post(DM, Card(text="Before"), "before")
    await page.fill("textarea", "A draft")
    await server.aclose()
    await expect(page.locator("#offline")).to_be_visible()

    chat = Playground(workspace)
    await chat.post(DM, Card(text="After"), "after")
    await server.enter_async_context(serving(chat, desk, URL(page.url).port))
    await expect(page.locator(".message .prose")).to_have_text(["Before", "After"])
    await expect(page.locator("#offline")).to_be_hidden()
    await expect(page.locator("textarea")).to_have_value("A draft")


async def test_chinese_and_dark_on_a_narrow_screen(page, chat):
    await page.set_viewport_size({"width": 375, "height": 700})
    await chat.post(DM, Card(text=f"{'x' * 300}\n\n```\n{'y' * 300}\n```"), "key")
    await page.get_by_label("Menu").click()
    await page.get_by_label("Switch between light and dark").click()
    await page.get_by_role("button", name="中文").click()
    await expect(page.get_by_role("button", name="上海员工每年有几天年假？")).to_be_attached()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")
    assert await page.locator(".scroller").evaluate("e => e.scrollWidth") == 375
    assert (await chat.profile("approver")).language == "zh"


# A read of the browser's store waits for earlier writes, which a reload would abort.
WRITES_HAVE_ENDED = """() => new Promise((done) => {
  indexedDB.open("drafts").onsuccess = ({ target }) =>
    (target.result.transaction("files").objectStore("files").count().onsuccess = () => done());
})"""


async def test_a_thread_and_its_draft_outlast_a_reload_a_language_and_back(page, desk):
    await page.click("#chat-general")
    await write(page, "Where do I park?")
    draft = page.locator("#thread textarea")
    await draft.fill("And a bicycle")
    file = {"name": "map.txt", "mimeType": "text/plain", "buffer": b"Level 2"}
    await page.set_input_files("#thread input[type=file]", file)
    await expect(page.locator("#thread .file")).to_have_count(1)
    await page.evaluate(WRITES_HAVE_ENDED)
    await page.reload()
    await expect(draft).to_have_value("And a bicycle")
    await page.get_by_role("button", name="中文").click()
    await expect(page.locator("#thread h2")).to_have_text("话题")
    await expect(page.locator("#person-approver")).to_contain_text("审批人 · 财务部")

    await page.go_back()
    await expect(page.locator("#thread")).to_be_hidden()
    await page.go_back()
    await expect(page.get_by_text("欢迎, employee.")).to_be_visible()
    await page.go_forward()
    await page.go_forward()
    await expect(page.locator("#thread .file")).to_have_count(1)
    await draft.press("Enter")
    await until(lambda: desk.messages[1:])
    first, second = desk.messages
    assert (second.text, second.place.thread) == ("And a bicycle", first.place.thread)
    assert [file.name for file in second.attachments] == ["map.txt"]
    await page.evaluate(WRITES_HAVE_ENDED)
    await page.reload()
    await expect(draft).to_have_value("")
    await expect(page.locator("#thread .composer .file")).to_have_count(0)


async def test_a_double_click_acts_once(page, chat, desk):
    await page.get_by_role("button", name="What does error E04 mean?").dblclick()
    await chat.post(DM, REQUEST, "request")
    await page.get_by_role("button", name="Approve", exact=True).dblclick(delay=150)
    await write(page, "Last")
    await until(lambda: desk.messages and desk.messages[-1].text == "Last")
    assert len(desk.messages) == 2 and len(desk.clicks) == 1


async def test_the_page_follows_the_name_and_the_limit_in_force(page, chat, desk):
    await write(page, "x" * 12_001)
    await expect(page.locator(".toast")).to_contain_text("12,000")
    desk.settings = desk.settings.model_copy(update={"name": "Dusty"})
    await chat.post(DM, Card(text="The new settings are in force."), "reloaded")
    await expect(page.locator("#chat h1")).to_have_text("Dusty")
    await expect(page.locator("#chat textarea")).to_have_value("x" * 12_001)
    assert not desk.messages


async def test_a_source_is_drawn_with_its_formatting_and_no_live_link(page, chat):
    passage = "## Steps\n\n1. Choose **Reset**.\n2. See [the shop](https://a.example/), `\\\\nas`."
    await chat.post(DM, replace(ANSWER, sources=(Source(1, "Care", passage=passage),)), "key")
    await page.click("button.source")
    shown = page.locator("#source blockquote")
    await expect(shown.locator("li strong")).to_have_text("Reset")
    await expect(shown).to_have_text(
        "StepsChoose Reset.See the shop (https://a.example/), \\\\nas."
    )
    await expect(shown.locator("a")).to_have_count(0)
