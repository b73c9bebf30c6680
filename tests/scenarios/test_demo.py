"""`askdesk demo` in an empty folder, used in a browser as a newcomer would."""

from playwright.async_api import expect

from tests.scenarios.test_command_line import running
from tests.web.browser import chromium

expect.set_options(timeout=30_000)


async def test_a_question_an_approval_and_a_report(tmp_path):
    async with chromium() as browser, running(tmp_path, "demo", "--no-browser") as demo:
        page = await browser.new_page(locale="en-US")
        await page.goto((await demo.stdout.readline()).decode())
        chat = page.locator("#chat")

        async def write(text):
            await page.fill("#chat textarea", text)
            await page.press("#chat textarea", "Enter")

        await expect(chat).to_contain_text("What you can request")
        await expect(chat.get_by_text("What does error E04 mean?")).to_have_count(1)
        await expect(page.get_by_role("button", name="All commands")).to_be_in_viewport()

        await page.get_by_role("button", name="What does error E04 mean?").click()
        await page.get_by_role("button", name="Source 1").first.click()
        await expect(page.locator("#source")).to_contain_text("E04")
        await page.keyboard.press("Escape")

        await write("What was our revenue in Q3 2026?")
        await page.get_by_role("button", name="Request access").click()
        await expect(chat).to_contain_text("I have asked Omar Reyes")
        await expect(chat).not_to_contain_text("48.2")
        await page.click("#person-approver")
        await page.get_by_role("button", name="Approve", exact=True).click()
        await expect(chat).to_contain_text("Approved by Omar Reyes")
        await page.click("#person-employee")
        await expect(chat).to_contain_text("Your access was recorded")
        await expect(chat).to_contain_text("48.2")

        await write("report 2026-11")
        await expect(chat.locator(".chart").first).to_be_visible()

        await write("new")
        await write("May I bring my dog to work?")
        ask_a_person = page.get_by_role("button", name="Ask a person")
        await expect(ask_a_person).to_have_count(2)  # The first is under the offer of a request.
        await ask_a_person.last.click()
        await chat.get_by_role("log").get_by_role("button", name="Send").click()
        await page.click("#person-admin")
        await expect(chat).to_contain_text("May I bring my dog to work?")

        async with page.context.expect_page() as opened:
            await page.get_by_role("link", name="Console").click()
        console = await opened.value
        await console.get_by_role("link", name="Helpdesk").first.click()
        await expect(console.locator("tbody")).to_contain_text("May I bring my dog to work?")
        assert not (tmp_path / "askdesk-demo/.askdesk/desk.sqlite").exists()  # the real records
