import asyncio
import time

import pytest

from knowledge.sources.notion import connector, walk
from knowledge.sources.notion.addresses import parse_address, plain_id
from knowledge.sources.notion.markdown import plain_markdown
from tests.emulators.platform import until
from tests.emulators.sources.notion import Notion, rich_text
from tests.emulators.sources.service import LONG_AGO
from tests.knowledge.sources.conftest import on

notion = on(Notion)
ID = "0123456789abcdef0123456789abcdef"


def test_addresses_from_the_browser():
    for url in (
        f"https://www.notion.so/Cafe-{ID}?pvs=4",
        f"https://www.notion.so/example/{ID}?v={'f' * 32}",
        f"https://www.notion.so/{'e' * 32}?v={'f' * 32}&p={ID}&pm=s",
        f"https://app.notion.com/p/Handbook-{ID}#{'f' * 32}",
        "https://example.notion.site/01234567-89ab-cdef-0123-456789abcdef",
    ):
        assert parse_address(url).id == ID
    assert not parse_address("https://example.notion.site/handbook").kind


@notion
async def test_the_admin_must_declare_the_audience(site, reader_of):
    top = site.top()
    for access in ("open", "source"):
        reader = reader_of(**{access: {"sources": [top], "shared_with_everyone": False}})
        await reader.refresh()
        [problem] = reader.scan.problems
        assert "shared_with_everyone" in problem.reason and not problem.expected
        assert not any(p.readers.levels for p in reader.permissions.values())
    assert (
        reader_of(open={"sources": [top], "shared_with_everyone": False})
        .catalog.states()[0]
        .left_out
    )


@notion
async def test_a_database_is_read_past_the_limit_of_one_query(site, reader_of):
    site.most_rows, site.page_size = 3, 2
    database = site.add(site.top(), "Laptops", kind="database")
    values = {
        "Price": ("number", 1299.5),
        "Stock": ("number", 0),
        "Note": ("rich_text", rich_text("13 | 14") + rich_text(" inch")),
        "Offices": ("multi_select", [{"id": n, "name": n, "color": "red"} for n in ("NY", "上海")]),
        "Sold": ("date", {"start": "2026-01-01", "end": "2026-06-30", "time_zone": None}),
        "Approved": ("checkbox", False),
        "Age": ("formula", {"type": "number", "number": 3}),
        "Code": ("unique_id", {"prefix": "IT", "number": 7}),
        "Empty": ("select", None),
        "Buyer": ("relation", [{"id": ID}]),
    }
    rows = [
        site.add(
            database, f"Model {n}", "Ask IT.", more={"created": LONG_AGO + 30 * n, "values": values}
        )
        for n in range(8)
    ]
    reader = reader_of(open=[database])
    found = await reader.refresh()
    assert found.keys() == set(rows)
    assert (await reader.text(found[rows[0]])).split("\n")[::2] == [
        "| Price | Stock | Note | Offices | Sold | Approved | Age | Code |",
        "| 1299.5 | 0 | 13 \\| 14 inch | NY, 上海 | 2026-01-01 to 2026-06-30 | no | 3 | IT-7 |",
        "Ask IT.",
    ]
    values["Age"] = ("formula", {"type": "number", "number": 4})
    assert (await reader.refresh())[rows[0]] != found[rows[0]]


@notion
@pytest.mark.parametrize("few", [0, 100])
async def test_a_tree_is_followed_whatever_the_search_finds(site, reader_of, monkeypatch, few):
    monkeypatch.setattr(walk, "FEW", few)
    top = site.top()
    folded = site.add(site.add(top, "More", kind="toggle"), "Folded")
    site.add(site.add(top, "From elsewhere", kind="synced_block"), "Borrowed")
    pages = [site.add(top, f"Page {n}") for n in range(6)]
    site.unindexed = {pages[0]}
    reader = reader_of(open=[top])
    before = await reader.refresh()
    assert before.keys() == {top, folded, *pages}
    site.calls.clear()
    assert await reader.refresh() == before
    assert any("/blocks/" in call for call in site.calls) == bool(few)

    new = site.add(pages[1], "New")
    pages[2].hidden, pages[3].status = True, "trashed"
    site.move(pages[4], site.top("Elsewhere"))
    assert (await reader.refresh()).keys() == before.keys() - set(pages[2:5]) | {new}

    new.edited = time.time()  # two edits within a minute have the same time
    assert (await reader.refresh())[new] != (await reader.refresh())[new]


@notion
async def test_a_walk_that_is_killed_resumes(site, reader_of, monkeypatch):
    monkeypatch.setattr(walk, "FEW", 0)
    monkeypatch.setattr(connector, "CHECKPOINT_SECONDS", 0)
    pages = [site.top()]
    for n in range(9):
        pages.append(site.add(pages[-1], f"Page {n}"))
    stuck = f"/blocks/{pages[7].id}"
    site.fail(stuck, 429, times=1, headers={"Retry-After": "600"})
    killed = asyncio.create_task(reader_of(open=[pages[0]]).refresh())
    await until(lambda: any(stuck in call for call in site.calls))
    killed.cancel()
    site.calls.clear()
    assert (await reader_of(open=[pages[0]]).refresh()).keys() == set(pages)
    assert sum("/blocks/" in call for call in site.calls) == 3


@notion
async def test_a_long_page_is_put_together_without_the_pages_below_it(site, reader_of):
    top = site.top()
    rest, child = site.add(top, "", "Middle", kind="toggle"), site.add(top, "Pay", "Secret")
    tags = (f'<unknown url="https://notion.so/{ID}#{plain_id(b.id)}"/>' for b in (rest, child))
    top.text, top.more["cut"] = "\n".join(["Start", *tags, "End"]), [rest, child]
    reader = reader_of(open=[top])
    assert await reader.text((await reader.refresh())[top]) == "Start\n\nMiddle\n\nEnd"


def test_enhanced_markdown_becomes_plain():
    enhanced = [
        '# Leave {color="blue"}',
        '<callout icon="💡">\n\tAsk <mention-user url="user://1">Ann</mention-user> by '
        '<mention-date start="2026-06-01"/>, \\<not later\\>.\n</callout>',
        "- One\n\t- Two `<b>`",
        "<details>\n<summary>Rates</summary>",
        '\t<table header-row="true">\n\t\t<colgroup>\n\t\t\t<col>\n\t\t</colgroup>',
        "\t\t<tr>\n\t\t\t<td>City</td>\n\t\t\t<td>Rate</td>\n\t\t</tr>",
        '\t\t<tr color="red">\n\t\t\t<td>A\\|B<br>C</td>\n\t\t\t<td>\\$200</td>\n\t\t</tr>',
        "\t</table>",
        "\t```sh\n\techo \\<a\\> <page>\n\t```\n</details>",
        '<synced_block_reference url="u">\n\t```\n\t</synced_block_reference>\n\t```',
        "\tSecret\n</synced_block_reference>",
        '<page url="u">Secret</page>\nSee <mention-page url="u">Secret</mention-page>.',
        "![The form](https://files.example.com/a.png?Signature=1)\n<empty-block/>",
    ]
    assert plain_markdown("\n".join(enhanced)).split("\n\n") == [
        "# Leave",
        "Ask Ann by 2026-06-01, <not later>.",
        "- One\n  - Two `<b>`",
        "Rates",
        "| City | Rate |\n| --- | --- |\n| A\\|B C | $200 |",
        "```sh\necho \\<a\\> <page>\n```",
        "See (another page).",
        "The form",
    ]
