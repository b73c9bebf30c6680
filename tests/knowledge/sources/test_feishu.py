import json

import pytest

from knowledge.document import Unreadable
from knowledge.opening import open_knowledge
from knowledge.permissions.readers import EVERY_EMPLOYEE
from knowledge.readers import read_document
from knowledge.sources.feishu.addresses import needed_scopes
from knowledge.sources.feishu.markdown import plain_markdown
from tests.emulators.feishu_docs import TENANT
from tests.knowledge.sources.helpers import ANN, BOB, FAY, Reader, left_out, owners, reasons


def url_of(space):
    return f"{TENANT}/wiki/space/{space}"


async def test_reads_every_kind_of_page_in_a_space(feishu, catalog_with):
    space = feishu.space()
    leave = feishu.page(space, "Leave", "1\\. Ask \\(early\\) a\\|b\n```\n\\.\n```")
    sheet = feishu.page(leave, "Days", b"workbook", kind="sheet")
    form = feishu.page(sheet, "Form.pdf", b'{"code": 5}', kind="file")
    mind_map = feishu.page(space, "Ideas", kind="mindnote")
    feishu.page(space, "logo.svg", kind="file")
    catalog = catalog_with(open=[f"{TENANT}/wiki/settings/{space}?from=copy"])
    scan = await catalog.scan()
    assert {
        e.source: (e.name, e.title, (await catalog.fetch(e)).content) for e in scan.entries
    } == {
        leave.url: ("Leave.md", "Leave", b"1. Ask (early) a\\|b\n```\n\\.\n```"),
        sheet.url: ("Days.xlsx", "Days", b"workbook"),
        form.url: ("Form.pdf", "Form", b'{"code": 5}'),
    }
    assert list(reasons(scan)) == [mind_map.url]
    assert scan.skipped == (await catalog.scan(remote=False)).skipped == {("open", ".svg"): 1}
    assert catalog.link(leave.url, "open") == leave.url

    leave.edited += 1
    changed = set((await catalog.scan()).entries) - set(scan.entries)
    assert [entry.source for entry in changed] == [leave.url]
    feishu.fail("docs/v1/content", 2889902)
    with pytest.raises(Unreadable, match="share it with a group"):
        await catalog.fetch(changed.pop())


def test_the_export_s_links_callouts_columns_and_tables_become_plain_markdown():
    def cells(*texts):
        return "".join(f"<td>\n\n{text}\n\n</td>\n" for text in texts)

    def row(*texts):
        return f"<tr>\n{cells(*texts)}</tr>\n"

    rows = row("**System**", "**Login**") + row("VPN", r"\<employee id\>@corp, `a\.b` \*2\*")
    table = f"<table><tbody>\n{rows}</tbody></table>"
    exported = [
        "[Book](https%3A%2F%2Fhr.example.com%2Fa%2520b%3Fq%3D%281%29) [https://example.com/]()",
        '<div class="callout">\n\nSay \\&\\#34;hi\\&\\#34; to \\<name\\> \\&amp; co\\.\n\n</div>',
        f"<table><tbody><tr>\n{cells('Left column', table)}</tr></tbody></table>",
        '```html\n<div class="callout">\\.</div>\n```',
    ]
    [part] = read_document("a.md", plain_markdown("\n\n".join(exported)).encode()).parts
    prose, code = part.text.split("```html")
    assert "[Book](https://hr.example.com/a%20b?q=%281%29) https://example.com/\n" in prose
    assert '\nSay "hi" to <name> & co.\n' in prose and "\nLeft column\n" in prose
    assert "| System | Login |" in prose and "| VPN | <employee id>@corp, `a.b` *2* |" in prose
    assert not any(tag in prose for tag in ("<div", "</", "<t"))
    assert '<div class="callout">\\.</div>' in code


async def test_embedded_tables_are_named_as_unread(feishu, workspace_with):
    space = feishu.space()
    page = feishu.page(space, "Rates", embedded=("image",) * 500 + ("sheet", "bitable", "sheet"))
    feishu.page(space, "Leave", embedded=("image",))
    feishu.fail("/blocks", 99991672)
    async with open_knowledge(workspace_with(open=[url_of(space)])) as knowledge:
        report = await knowledge.reindex()
        assert report.added == 2 and list(reasons(report)) == [url_of(space)]
        assert "docx:document:readonly" in reasons(report)[url_of(space)]
        feishu.faults.clear()
        for _ in range(2):
            [problem] = (await knowledge.reindex()).problems
            assert problem.source == page.url and "(Sheet × 2, Base × 1)" in problem.reason


async def test_long_lists_are_read_to_their_end(feishu, catalog_with):
    space, folder = feishu.space(), feishu.file(None, "Top", kind="folder")
    below = feishu.file(folder, "Below", kind="folder")
    nodes = [feishu.page(space, f"Page {n}") for n in range(120)]
    nodes += [feishu.file(below, f"File {n}") for n in range(210)]
    scan = await catalog_with(hr=[url_of(space), folder.url]).scan()
    assert owners(scan) == {node.url: "hr" for node in nodes}
    assert not any("permissions" in call for call in feishu.calls)


async def test_an_open_collection_takes_only_what_everyone_may_read(feishu, catalog_with):
    public, private = feishu.space("public"), feishu.space("private")
    folder = feishu.file(None, "Shared", kind="folder")
    locked = feishu.page(public, "Pay", locked=True)
    for_everyone = [feishu.page(public, "Leave")]
    for_members = [
        feishu.page(private, "Plans"),
        feishu.file(folder, "Budget"),
        feishu.page(private, "Travel", link_share="tenant_readable"),
        feishu.file(folder, "Menu", link_share="anyone_readable"),
    ]
    for_few = [locked, feishu.page(locked, "Bands", link_share="tenant_readable")]
    sources = [url_of(public), url_of(private), folder.url]

    scan = await catalog_with(open=sources).scan()
    assert set(owners(scan)) == {node.url for node in for_everyone}
    assert left_out(scan) == {node.url for node in for_members + for_few}
    scan = await catalog_with(open={"sources": sources, "shared_with_everyone": True}).scan()
    assert left_out(scan) == {node.url for node in for_few}
    assert (await catalog_with(open=[for_few[1].url]).scan()).entries == []


async def test_each_page_has_its_collaborators_and_what_it_inherits(feishu, catalog_with):
    public, private = feishu.space("public"), feishu.space("private")
    feishu.space_members[private] = ["od-finance"]
    feishu.members = {"od-payroll": ["ou_fay"], "g1": ["ou_bob"], "oc_board": ["ou_ann"]}
    feishu.departments_above["od-payroll"] = ["od-finance"]
    named = (("g1", "container"), ("oc_board", "single_page"))
    plans = feishu.page(private, "Plans", collaborators=named, link_share="tenant_readable")
    pay = feishu.page(public, "Pay", locked=True, collaborators=(("oc_board", "container"),))
    expected = {
        feishu.page(public, "Leave"): {ANN, BOB, FAY},
        plans: {ANN, BOB, FAY},
        feishu.page(plans, "Budget"): {BOB, FAY},
        feishu.page(plans, "Bonus", locked=True, collaborators=(("ou_ann", "container"),)): {ANN},
        pay: {ANN},
        feishu.page(pay, "Bands"): {ANN},
    }
    catalog = catalog_with(source=[url_of(public), url_of(private)])
    scan = await catalog.scan()
    reader = Reader(feishu, catalog)
    reader.permissions = scan.permissions
    reader.entries = {p: e for p in expected for e in scan.entries if e.source == p.url}
    assert {page: await reader.admitted(page) for page in expected} == expected
    assert scan.permissions[plans.url].readers != EVERY_EMPLOYEE and scan.problems == []

    feishu.fail("/members", 99991672)
    await reader.refresh_permissions()
    assert await reader.admitted(pay) == await reader.admitted(plans) == set()


async def test_what_the_first_release_remembered_still_holds(feishu, catalog_with, root):
    space = feishu.space()
    pages = {audience: feishu.page(space, "Leave") for audience in ("company", "members", "locked")}
    items = [
        {"url": page.url, "kind": "docx", "token": page.document, "title": "Leave"}
        | {"edited": str(page.edited), "lineage": [space, page.token, page.document]}
        | {"path": "/Leave", "audience": audience}
        for audience, page in pages.items()
    ]
    (root / ".askdesk").mkdir()
    stored = {"items": {space: items}, "surveyed": [space]}
    (root / ".askdesk/feishu.json").write_text(json.dumps(stored))

    def places(**collections):
        catalog = catalog_with(**collections)
        return [catalog.collection_of(page.url, "open") for page in pages.values()]

    sources = [url_of(space)]
    assert places(open=sources) == ["open", None, None]
    assert places(open={"sources": sources, "shared_with_everyone": True}) == ["open", "open", None]
    assert places(hr=sources) == ["hr"] * 3
    entries = (await catalog_with(hr=sources).scan()).entries
    assert {entry.stamp for entry in entries} == {"1700000000:Leave:True"}  # so none is read again


async def test_a_page_that_gets_locked_is_withdrawn(feishu, catalog_with):
    page = feishu.page(feishu.space(), "Pay")
    catalog = catalog_with(open=[page.url])
    assert owners(await catalog.scan()) == {page.url: "open"}
    page.locked = True
    assert not (await catalog.scan()).may_still_exist(page.url)
    assert catalog.collection_of(page.url, "open") is None


async def test_a_refused_look_up_means_no(feishu, catalog_with):
    page = feishu.page(feishu.space(), "Leave")
    feishu.fail("permissions", 99991672)
    scan = await catalog_with(open=[url_of(page.space)]).scan()
    assert scan.entries == []
    assert "lacks a permission" in scan.problems[0].reason


async def test_a_subtree_is_read_although_the_pages_above_are_closed(feishu, catalog_with):
    top = feishu.page(feishu.space(), "Top")
    page = feishu.page(top, "Pay")
    feishu.fail(f"get_node?token={top.token}", 131006)
    assert owners(await catalog_with(hr=[page.url]).scan()) == {page.url: "hr"}
    assert owners(await catalog_with(open=[page.url]).scan()) == {}


async def test_new_settings_hold_before_the_next_scan(feishu, catalog_with):
    space = feishu.space()
    leave, pay = feishu.page(space, "Leave"), feishu.page(space, "Pay")
    bands, bonus = feishu.page(pay, "Bands"), feishu.page(space, "Bonus")
    feishu.page(pay, "Bonus", target=bonus)
    sources = [url_of(space)]
    await catalog_with(open=sources).scan()
    feishu.calls.clear()

    def places(**collections):
        catalog = catalog_with(**collections)
        return [catalog.collection_of(page.url, "open") for page in (leave, pay, bands, bonus)]

    assert places(open=sources) == ["open"] * 4
    assert places(open=sources, hr=[pay.url]) == ["open", "hr", "hr", "hr"]
    assert places(open=sources, hr=[f"{TENANT}/docx/{bonus.document}"]) == ["open"] * 3 + ["hr"]
    assert places(open=sources, hr=[url_of(feishu.space())]) == [None] * 4
    assert places(open=[pay.url]) == [None, "open", "open", None]
    for named in (pay.url, "pay"):
        excluding = {"sources": sources, "exclude": [named]}
        assert places(open=excluding) == ["open", None, None, "open"]
    assert feishu.calls == []


async def test_what_was_listed_as_restricted_opens_only_after_a_look_up(feishu, catalog_with):
    page = feishu.page(feishu.space(), "Pay", locked=True)
    await catalog_with(open={"sources": [page.url], "access": "restricted"}).scan()
    assert catalog_with(open=[page.url]).collection_of(page.url, "open") is None


async def test_shortcuts_never_open_a_document(feishu, catalog_with):
    public, private = feishu.space(), feishu.space("private")
    folder = feishu.file(None, "HR", kind="folder")
    leave, pay = feishu.page(public, "Leave"), feishu.page(private, "Pay")
    shortcut = feishu.page(public, "Pay", target=pay)
    feishu.file(folder, "Leave", target=leave)
    scan = await catalog_with(open=[url_of(public)]).scan()
    assert (owners(scan), list(reasons(scan))) == ({leave.url: "open"}, [shortcut.url])
    scan = await catalog_with(open=[url_of(public)], hr=[url_of(private), folder.url]).scan()
    assert (owners(scan), reasons(scan)) == ({leave.url: "hr", pay.url: "hr"}, {})


async def test_a_document_named_twice_is_listed_once(feishu, catalog_with):
    page = feishu.page(feishu.space(), "Pay")
    single = f"{TENANT}/docx/{page.document}"
    assert owners(await catalog_with(open=[page.url], hr=[single]).scan()) == {page.url: "hr"}
    assert owners(await catalog_with(hr=[single]).scan()) == {single: "hr"}


@pytest.mark.parametrize(
    ("path", "code", "status"),
    [
        ("/nodes", 131006, 400),
        ("parent_node_token=", None, 502),
        ("permissions", None, 502),
        ("tenant_access_token", 10014, 200),
    ],
)
async def test_a_failed_or_skipped_listing_deletes_nothing(
    feishu, catalog_with, path, code, status
):
    space = feishu.space()
    page = feishu.page(feishu.page(space, "Leave"), "Days")
    await catalog_with(open=[url_of(space)]).scan()
    feishu.fail(path, code, status=status)
    catalog = catalog_with(open=[url_of(space)])
    assert (await catalog.scan(remote=False)).may_still_exist(page.url)
    scan = await catalog.scan()
    assert scan.may_still_exist(page.url)
    assert list(reasons(scan)) == [url_of(space)]
    assert catalog.collection_of(page.url, "open") == "open"
    feishu.faults.clear()
    del feishu.nodes[page.token]
    assert not (await catalog.scan()).may_still_exist(page.url)


async def test_an_empty_list_is_doubted_and_a_move_is_not(feishu, catalog_with):
    top, folder = feishu.page(feishu.space(), "Top"), feishu.file(None, "Top", kind="folder")
    branch = feishu.page(top, "Branch")
    pages = [feishu.page(branch, f"Page {n}") for n in range(8)]
    stays, *files = (feishu.file(folder, f"File {n}") for n in range(4))
    catalog = catalog_with(hr=[top.url, folder.url])
    await catalog.scan()
    feishu.lists_nothing = True
    scan = await catalog.scan()
    assert all(scan.may_still_exist(node.url) for node in (*pages, *files))
    assert list(reasons(scan)) == [top.url, folder.url]
    feishu.lists_nothing = False
    for node in (branch, *files):
        node.parent = ""
    scan = await catalog.scan()
    assert (set(owners(scan)), scan.unlisted, scan.problems) == ({top.url, stays.url}, set(), [])


async def test_open_pages_wait_while_a_restricted_source_fails(feishu, catalog_with):
    page, private = feishu.page(feishu.space(), "Leave"), feishu.space("private")
    catalog = catalog_with(open=[url_of(page.space)], hr=[url_of(private)])
    await catalog.scan()
    feishu.page(private, "Pay", target=feishu.page(page.space, "Pay"))
    feishu.fail(private, None, status=502)
    scan = await catalog.scan()
    assert scan.entries == []
    assert scan.may_still_exist(page.url)
    assert catalog.collection_of(page.url, "open") == "open"


async def test_missing_credentials_are_named(catalog_with):
    scan = await catalog_with(open=[url_of("1")], secrets={}).scan()
    assert "FEISHU_APP_ID is needed" in reasons(scan)[url_of("1")]


async def test_scopes_follow_the_sources(workspace_with):
    assert needed_scopes(workspace_with(open=["docs", "https://example.com/wiki/a"]).settings) == []
    restricted = set(needed_scopes(workspace_with(hr=[url_of("1")]).settings))
    assert "wiki:wiki:readonly" in restricted
    opened = set(needed_scopes(workspace_with(open=[url_of("1")]).settings))
    assert opened - restricted == {"docs:permission.setting:read"}
