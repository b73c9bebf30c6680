import json
import time

import pytest

from knowledge.clients.feishu_api import FeishuApi
from knowledge.document import Unreadable
from knowledge.opening import open_knowledge
from knowledge.permissions.readers import EVERY_EMPLOYEE
from knowledge.readers import read_document
from knowledge.sharing.index_process import IndexProcess
from knowledge.sources.feishu.addresses import needed_scopes
from knowledge.sources.feishu.markdown import plain_markdown
from tests.emulators.platform import until
from tests.emulators.sources.feishu import TENANT
from tests.knowledge.sources.helpers import ANN, BOB, FAY, Reader, left_out, owners, reasons

SOME_SPACE = f"{TENANT}/wiki/space/1"


async def test_reads_every_kind_of_page_in_a_space(feishu, catalog_with):
    space = feishu.top()
    leave = feishu.add(space, "Leave", "1\\. Ask \\(early\\) a\\|b\n```\n\\.\n```")
    sheet = feishu.add(leave, "Days", b"workbook", kind="sheet")
    form = feishu.add(sheet, "Form.pdf", b'{"code": 5}', kind="file")
    mind_map = feishu.add(space, "Ideas", kind="mindnote")
    feishu.add(space, "logo.svg", kind="file")
    catalog = catalog_with(open=[f"{TENANT}/wiki/settings/{space.id}?from=copy"])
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
    feishu.refuse("docs/v1/content", 2889902)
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
    space = feishu.top()
    page = feishu.add(space, "Rates", embedded=("image",) * 500 + ("sheet", "bitable", "sheet"))
    feishu.add(space, "Leave", embedded=("image",))
    feishu.refuse("/blocks", 99991672)
    async with open_knowledge(workspace_with(open=[space.url])) as knowledge:
        report = await knowledge.reindex()
        assert report.added == 2 and list(reasons(report)) == [space.url]
        assert "docx:document:readonly" in reasons(report)[space.url]
        feishu.faults.clear()
        for _ in range(2):
            [problem] = (await knowledge.reindex()).problems
            assert problem.source == page.url and "(Sheet × 2, Base × 1)" in problem.reason


async def test_long_lists_are_read_to_their_end(feishu, catalog_with):
    space, folder = feishu.top(), feishu.add(None, "Top", kind="folder")
    below = feishu.add(folder, "Below", kind="folder")
    nodes = [feishu.add(space, f"Page {n}") for n in range(120)]
    nodes += [feishu.add(below, f"File {n}") for n in range(210)]
    scan = await catalog_with(hr=[space.url, folder.url]).scan()
    assert owners(scan) == {node.url: "hr" for node in nodes}
    assert not any("permissions" in call for call in feishu.calls)


async def test_an_open_collection_takes_only_what_everyone_may_read(feishu, catalog_with):
    public, private = feishu.top(), feishu.top(readers=set())
    folder = feishu.add(None, "Shared", kind="folder")
    locked = feishu.add(public, "Pay", readers=set())
    for_everyone = [feishu.add(public, "Leave")]
    for_members = [
        feishu.add(private, "Plans"),
        feishu.add(folder, "Budget"),
        feishu.add(private, "Travel", link_share="tenant_readable"),
        feishu.add(folder, "Menu", link_share="anyone_readable"),
    ]
    for_few = [locked, feishu.add(locked, "Bands", link_share="tenant_readable")]
    sources = [public.url, private.url, folder.url]

    scan = await catalog_with(open=sources).scan()
    assert set(owners(scan)) == {node.url for node in for_everyone}
    assert left_out(scan) == {node.url for node in for_members + for_few}
    scan = await catalog_with(open={"sources": sources, "shared_with_everyone": True}).scan()
    assert left_out(scan) == {node.url for node in for_few}
    assert (await catalog_with(open=[for_few[1].url]).scan()).entries == []


async def test_each_page_has_its_collaborators_and_what_it_inherits(feishu, catalog_with):
    public, private = feishu.top(), feishu.top(readers=set())
    private.readers = {"od-finance"}
    feishu.groups = {"od-payroll": {FAY}, "g1": {BOB}, "oc_board": {ANN}}
    feishu.departments_above["od-payroll"] = ["od-finance"]
    named = (("g1", "container"), ("oc_board", "single_page"))
    plans = feishu.add(private, "Plans", collaborators=named, link_share="tenant_readable")
    pay = feishu.add(public, "Pay", readers={"oc_board"})
    expected = {
        feishu.add(public, "Leave"): {ANN, BOB, FAY},
        plans: {ANN, BOB, FAY},
        feishu.add(plans, "Budget"): {BOB, FAY},
        feishu.add(plans, "Bonus", readers={ANN}): {ANN},
        pay: {ANN},
        feishu.add(pay, "Bands"): {ANN},
    }
    catalog = catalog_with(source=[public.url, private.url])
    scan = await catalog.scan()
    reader = Reader(feishu, catalog)
    reader.permissions = scan.permissions
    reader.entries = {p: e for p in expected for e in scan.entries if e.source == p.url}
    assert {page: await reader.admitted(page) for page in expected} == expected
    assert scan.permissions[plans.url].readers != EVERY_EMPLOYEE and scan.problems == []

    feishu.refuse("/members", 99991672)
    await reader.refresh_permissions()
    assert await reader.admitted(pay) == await reader.admitted(plans) == set()


async def test_what_the_first_release_remembered_still_holds(feishu, catalog_with, root):
    space = feishu.top()
    pages = {audience: feishu.add(space, "Leave") for audience in ("company", "members", "locked")}
    items = [
        {"url": page.url, "kind": "docx", "token": page.document, "title": "Leave"}
        | {"edited": str(page.edited), "lineage": [space.id, page.id, page.document]}
        | {"path": "/Leave", "audience": audience}
        for audience, page in pages.items()
    ]
    (root / ".askdesk").mkdir()
    stored = {"items": {space.id: items}, "surveyed": [space.id]}
    (root / ".askdesk/feishu.json").write_text(json.dumps(stored))

    def places(**collections):
        catalog = catalog_with(**collections)
        return [catalog.collection_of(page.url, "open") for page in pages.values()]

    sources = [space.url]
    assert places(open=sources) == ["open", None, None]
    assert places(open={"sources": sources, "shared_with_everyone": True}) == ["open", "open", None]
    assert places(hr=sources) == ["hr"] * 3
    entries = (await catalog_with(hr=sources).scan()).entries
    assert {entry.stamp for entry in entries} == {"1780000000:Leave:True"}  # so none is read again


async def test_a_page_that_gets_locked_is_withdrawn(feishu, catalog_with):
    page = feishu.add(feishu.top(), "Pay")
    catalog = catalog_with(open=[page.url])
    assert owners(await catalog.scan()) == {page.url: "open"}
    page.readers = set()
    feishu.calls.clear()
    await catalog.recheck()
    assert feishu.calls == []  # They count against a quota, so it waits for the refresh.
    assert not (await catalog.scan()).may_still_exist(page.url)
    assert catalog.collection_of(page.url, "open") is None


async def test_a_source_that_keeps_failing_does_not_spend_the_quota(
    feishu, catalog_with, monkeypatch
):
    page = feishu.add(feishu.top(), "Pay")
    catalog, start, tried = catalog_with(open=[page.url]), time.time(), []
    await catalog.scan()
    feishu.refuse("get_node", 131006)
    for minutes in range(5, 11 * 60, 25):
        monkeypatch.setattr(time, "time", lambda now=start + minutes * 60: now)
        feishu.calls.clear()
        await catalog.recheck()
        tried += [minutes] * bool(feishu.calls)
    assert tried == [505, 580, 655]


async def test_what_is_remembered_outlasts_a_field_that_is_no_longer_kept(
    feishu, catalog_with, tmp_path
):
    page = feishu.add(feishu.top(), "Pay")
    await catalog_with(open=[page.url]).scan()
    [file] = tmp_path.rglob(".askdesk/feishu*.json")
    before = file.read_text()
    file.write_text(before.replace('"missing":', '"failing_since": null, "lapsed": [], "missing":'))
    assert file.read_text() != before
    assert catalog_with(open=[page.url]).collection_of(page.url, "open") == "open"


async def test_a_rejected_token_is_renewed_and_calls_count_against_the_quota(
    feishu, catalog_with, workspace_with
):
    page, app = feishu.add(feishu.top(), "Pay"), FeishuApi(workspace_with(open=["docs"]))
    catalog = catalog_with(open=[page.url])
    app.take_calls()
    await catalog.scan()
    feishu.tokens.append("issued to someone else")
    assert owners(await catalog.scan()) == {page.url: "open"} and len(feishu.tokens) == 3
    assert app.take_calls() == sum("/auth/" not in call for call in feishu.calls)


async def test_a_refused_look_up_means_no(feishu, catalog_with):
    page = feishu.add(feishu.top(), "Leave")
    feishu.refuse("permissions", 99991672)
    scan = await catalog_with(open=[page.space.url]).scan()
    assert scan.entries == []
    assert "lacks a permission" in scan.problems[0].reason


async def test_a_subtree_is_read_although_the_pages_above_are_closed(feishu, catalog_with):
    top = feishu.add(feishu.top(), "Top")
    page = feishu.add(top, "Pay")
    feishu.refuse(f"get_node?token={top.id}", 131006)
    assert owners(await catalog_with(hr=[page.url]).scan()) == {page.url: "hr"}
    assert owners(await catalog_with(open=[page.url]).scan()) == {}


async def test_new_settings_hold_before_the_next_scan(feishu, catalog_with):
    space = feishu.top()
    leave, pay = feishu.add(space, "Leave"), feishu.add(space, "Pay")
    bands, bonus = feishu.add(pay, "Bands"), feishu.add(space, "Bonus")
    feishu.add(pay, "Bonus", target=bonus)
    sources = [space.url]
    await catalog_with(open=sources).scan()
    feishu.calls.clear()

    def places(**collections):
        catalog = catalog_with(**collections)
        return [catalog.collection_of(page.url, "open") for page in (leave, pay, bands, bonus)]

    assert places(open=sources) == ["open"] * 4
    assert places(open=sources, hr=[pay.url]) == ["open", "hr", "hr", "hr"]
    assert places(open=sources, hr=[f"{TENANT}/docx/{bonus.document}"]) == ["open"] * 3 + ["hr"]
    assert places(open=sources, hr=[feishu.top().url]) == [None] * 4
    assert places(open=[pay.url]) == [None, "open", "open", None]
    for named in (pay.url, "pay"):
        excluding = {"sources": sources, "exclude": [named]}
        assert places(open=excluding) == ["open", None, None, "open"]
    assert feishu.calls == []


async def test_what_was_listed_as_restricted_opens_only_after_a_look_up(feishu, catalog_with):
    page = feishu.add(feishu.top(), "Pay", readers=set())
    await catalog_with(open={"sources": [page.url], "access": "restricted"}).scan()
    assert catalog_with(open=[page.url]).collection_of(page.url, "open") is None


async def test_shortcuts_never_open_a_document(feishu, catalog_with):
    public, private = feishu.top(), feishu.top(readers=set())
    folder = feishu.add(None, "HR", kind="folder")
    leave, pay = feishu.add(public, "Leave"), feishu.add(private, "Pay")
    shortcut = feishu.add(public, "Pay", target=pay)
    feishu.add(folder, "Leave", target=leave)
    scan = await catalog_with(open=[public.url]).scan()
    assert (owners(scan), list(reasons(scan))) == ({leave.url: "open"}, [shortcut.url])
    scan = await catalog_with(open=[public.url], hr=[private.url, folder.url]).scan()
    assert (owners(scan), reasons(scan)) == ({leave.url: "hr", pay.url: "hr"}, {})


async def test_a_document_named_twice_is_listed_once(feishu, catalog_with):
    page = feishu.add(feishu.top(), "Pay")
    single = f"{TENANT}/docx/{page.document}"
    assert owners(await catalog_with(open=[page.url], hr=[single]).scan()) == {page.url: "hr"}
    assert owners(await catalog_with(hr=[single]).scan()) == {single: "hr"}


@pytest.mark.parametrize(
    ("path", "code", "status"),
    [
        ("/nodes", 131006, 400),
        ("parent_node_token=", None, 502),
        ("permissions", None, 502),
        ("permissions", 99991403, 429),
        ("tenant_access_token", 10014, 200),
    ],
)
async def test_a_failed_or_skipped_listing_deletes_nothing(
    feishu, catalog_with, path, code, status
):
    space = feishu.top()
    page = feishu.add(feishu.add(space, "Leave"), "Days")
    await catalog_with(open=[space.url]).scan()
    feishu.refuse(path, code, status) if code else feishu.fail(path, status)
    catalog = catalog_with(open=[space.url])
    assert (await catalog.scan(remote=False)).may_still_exist(page.url)
    scan = await catalog.scan()
    assert scan.may_still_exist(page.url)
    assert list(reasons(scan)) == [space.url]
    assert catalog.collection_of(page.url, "open") == "open"
    feishu.faults.clear()
    del feishu.docs[page.id]
    assert not (await catalog.scan()).may_still_exist(page.url)


async def test_an_empty_list_is_doubted_and_a_move_is_not(feishu, catalog_with):
    top, folder = feishu.add(feishu.top(), "Top"), feishu.add(None, "Top", kind="folder")
    branch = feishu.add(top, "Branch")
    pages = [feishu.add(branch, f"Page {n}") for n in range(8)]
    stays, *files = (feishu.add(folder, f"File {n}") for n in range(4))
    catalog = catalog_with(hr=[top.url, folder.url])
    await catalog.scan()
    feishu.lists_nothing = True
    scan = await catalog.scan()
    assert all(scan.may_still_exist(node.url) for node in (*pages, *files))
    assert list(reasons(scan)) == [top.url, folder.url]
    feishu.lists_nothing = False
    for node in (branch, *files):
        node.parent = node.space
    scan = await catalog.scan()
    assert (set(owners(scan)), scan.unlisted, scan.problems) == ({top.url, stays.url}, set(), [])


async def test_open_pages_wait_while_a_restricted_source_fails(feishu, catalog_with):
    page, private = feishu.add(feishu.top(), "Leave"), feishu.top(readers=set())
    catalog = catalog_with(open=[page.space.url], hr=[private.url])
    await catalog.scan()
    feishu.add(private, "Pay", target=feishu.add(page.space, "Pay"))
    feishu.fail(private.id, status=502)
    scan = await catalog.scan()
    assert scan.entries == []
    assert scan.may_still_exist(page.url)
    assert catalog.collection_of(page.url, "open") == "open"


async def test_scopes_follow_the_sources(workspace_with):
    assert needed_scopes(workspace_with(open=["docs", "https://example.com/wiki/a"]).settings) == []
    restricted = set(needed_scopes(workspace_with(hr=[SOME_SPACE]).settings))
    assert "wiki:wiki:readonly" in restricted
    opened = set(needed_scopes(workspace_with(open=[SOME_SPACE]).settings))
    assert opened - restricted == {"docs:permission.setting:read"}


@pytest.mark.usefixtures("forked_index")
async def test_calls_from_the_indexs_process_count_against_the_quota(feishu, workspace_with):
    workspace = workspace_with(open=[feishu.add(feishu.top(), "Pay", "Monthly.").url])
    app, counted = FeishuApi(workspace), []
    app.take_calls()

    def all_counted():
        counted.append(app.take_calls())
        return sum(counted) == sum("/auth/" not in call for call in feishu.calls)

    async with IndexProcess.open(workspace) as process:
        assert (await process.reindex()).added == 1
        await until(all_counted)
