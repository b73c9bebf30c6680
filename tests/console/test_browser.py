"""The main jobs in Chromium, by mouse and keyboard."""

import pytest
from playwright.async_api import expect

from tests.scenarios.company import EMULATORS, company_on
from tests.scenarios.test_helpdesk import DOGS
from tests.web.browser import chromium

expect.set_options(timeout=30_000)


def knows_of_dogs(prompt):
    if "on Fridays" in prompt.text:
        return f"Yes, **on Fridays**. [{prompt.number_of('on Fridays')}]"
    return "The documents do not say."


@pytest.fixture
async def company(root):
    async with company_on(root, EMULATORS["web"]()) as company:
        yield company


async def test_from_a_gap_to_its_fix_and_an_upload(company):
    company.model.script = knows_of_dogs
    await company.start()
    await company.eve.mention(DOGS)
    link = (await company.ada.ask("console")).links[0]
    async with chromium() as browser:
        page, complaints = await browser.new_page(locale="en-US"), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        await page.goto(link)
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")
        await page.get_by_role("link", name="Questions", exact=True).click()
        await page.get_by_role("link", name=DOGS).click()
        await page.get_by_label("Answer", exact=True).fill("Dogs may come in on Fridays.")
        await page.get_by_role("button", name="Save the answer").click()
        await page.get_by_role("button", name="Ask again").click()
        await expect(page.locator("#answer strong")).to_have_text("on Fridays")
        await page.get_by_role("button", name="keep it as a check").click()
        await expect(page.locator("tbody")).to_contain_text("Passing")

        await page.goto(company.server.url + "/console/knowledge/uploads")
        file = {"name": "bikes.md", "mimeType": "text/markdown", "buffer": b"Bikes go in bay 7."}
        await page.locator("input[type=file]").set_input_files(file)
        await page.get_by_role("button", name="Upload").click()
        await page.get_by_role("link", name="bikes.md").click()  # once the page has reloaded itself
        await expect(page.locator(".prose")).to_contain_text("bay 7")

        await page.set_viewport_size({"width": 360, "height": 700})
        await page.get_by_role("button", name="Switch between light and dark").click()
        await page.get_by_role("button", name="中文").click()
        for section in ("概览", "问题", "服务台", "知识", "检查", "权限"):
            await page.locator("#sidebar").get_by_role("link", name=section).click()
            await expect(page.locator("h1")).to_have_text(section)
            await expect(page.locator("html")).to_have_css("color-scheme", "dark")
            widest = "Math.max(document.body.scrollWidth, content.scrollWidth)"
            assert await page.evaluate(widest) <= 360
        assert not complaints
