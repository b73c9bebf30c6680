"""What holds for every service, written once."""

import asyncio
import time

import pytest

from knowledge.document import Unreadable
from knowledge.indexing import rechecking
from knowledge.opening import open_knowledge
from knowledge.permissions.readers import EVERY_EMPLOYEE, NOBODY, UNKNOWN
from tests.emulators.sources.confluence import ConfluenceCloud, ConfluenceDataCenter
from tests.emulators.sources.drive import MyDrive
from tests.emulators.sources.feishu import FeishuDocs
from tests.emulators.sources.service import EVERYONE, LONG_AGO
from tests.knowledge.sources.conftest import SERVICES, TELL_READERS, WITH_GROUPS, on
from tests.knowledge.sources.helpers import ANN, BOB, FAY

every_service = on(*SERVICES)


@every_service
async def test_documents_are_followed_through_edits_moves_and_deletions(site, reader_of):
    site.page_size = 2
    top, other = site.top(), site.top("Other")
    docs = [
        site.add(top, f"Rule {n}", f"The allowance is {n} days in each year.") for n in range(7)
    ]
    reader = reader_of(open=[top])
    first = await reader.refresh()
    for n, doc in enumerate(docs):
        entry = first[doc]
        assert f"The allowance is {n} days" in await reader.text(entry)
        assert entry.modified // 3600 == LONG_AGO // 3600
        assert reader.catalog.link(entry.source, "open") == site.address(doc)
    assert reader.scan.problems == []

    site.fetched.clear()
    restarted = reader_of(open=[top])
    assert restarted.catalog.collection_of(first[docs[0]].source, "open") == "open"
    assert await restarted.refresh() == first and site.fetched == []

    edited, deleted, archived, moved = docs[:4]
    site.edit(edited, "The allowance is 30 days in each year from now on.")
    site.delete(deleted)
    archived.status = "archived"
    site.move(moved, other)
    now = await restarted.refresh()
    assert now.keys() == first.keys() - {deleted, archived, moved}
    assert [doc for doc in docs[4:] + docs[:1] if now[doc] != first[doc]] == [edited]
    assert now[edited].source == first[edited].source
    assert "30 days" in await restarted.text(now[edited])
    for doc in (deleted, archived, moved):
        assert not restarted.scan.may_still_exist(first[doc].source)
        assert restarted.catalog.collection_of(first[doc].source, "open") is None
    [state] = restarted.catalog.states()
    assert state.documents == len(restarted.scan.entries)
    assert time.time() - state.refreshed_at < 600


@every_service
@pytest.mark.parametrize("trouble", ["outage", "sign-in page", "other JSON", "emptiness"])
async def test_a_listing_that_cannot_be_believed_deletes_nothing(site, reader_of, trouble):
    top = site.top()
    docs = [
        site.add(top, f"Rule {n}", f"The allowance is {n} days in each year.") for n in range(3)
    ]
    before = await reader_of(open=[top]).refresh()
    match trouble:
        case "outage":
            site.fail()
        case "sign-in page":
            site.fail(status=200)
        case "other JSON":
            site.fail(status=200, body={"ok": True})
        case "emptiness":
            site.lists_nothing = True
            site.edit(top, "")
    reader = reader_of(open=[top])
    for _ in range(3):
        now = await reader.refresh()
        for doc in docs:
            assert doc in now or reader.scan.may_still_exist(before[doc].source)
            assert reader.catalog.collection_of(before[doc].source, "open") == "open"
        [problem] = reader.scan.problems
        assert (problem.source, problem.sweeping) == (site.address(top), True)
        assert reader.catalog.states()[0].problems == (problem,)

    site.faults.clear()
    site.lists_nothing = False
    for doc in docs:  # now it really is empty
        site.delete(doc)
    assert (await reader.refresh()).keys() <= {top} and reader.scan.problems == []
    assert not any(reader.scan.may_still_exist(before[doc].source) for doc in docs)


@every_service
async def test_open_documents_that_cannot_be_confirmed_are_kept_but_stale(
    site, reader_of, monkeypatch
):
    doc = site.add(top := site.top(), "Leave", "The allowance is 23 days in each year.")
    reader = reader_of(open=[top], hr=[site.top("Vault")])
    source, now = (await reader.refresh())[doc].source, time.time
    site.fail(status=401)
    for minutes in (site.trusted_minutes - 1, site.trusted_minutes + 1):
        monkeypatch.setattr(time, "time", lambda ahead=minutes * 60: now() + ahead)
        await reader.catalog.recheck()
        await reader.refresh()
        assert reader.scan.may_still_exist(source)
        assert reader_of(open=[top]).catalog.is_stale(source) == (minutes > site.trusted_minutes)
    assert reader.catalog.count_stale() == {"open": reader.catalog.states()[0].documents}
    assert not reader_of(hr=[top]).catalog.is_stale(source)
    site.faults.clear()
    monkeypatch.setattr(time, "time", lambda: now() + site.trusted_minutes * 60 * 1.1)
    await reader.catalog.recheck()
    assert not reader.catalog.is_stale(source)
    monkeypatch.setattr(time, "time", now)  # So that was confirmed by a clock that ran ahead.
    assert reader.catalog.is_stale(source)
    await reader.catalog.recheck()
    assert not reader.catalog.is_stale(source)


@every_service
async def test_a_source_that_has_gone_is_dropped_the_second_time(site, reader_of):
    top = site.top()
    doc = site.add(top, "Leave", "The allowance is 23 days in each year.")
    reader = reader_of(open=[top])
    source = (await reader.refresh())[doc].source
    top.hidden = True
    await reader.refresh()
    assert reader.scan.may_still_exist(source) and reader.scan.problems[0].sweeping
    await reader.refresh()
    assert not reader.scan.may_still_exist(source)
    assert reader.catalog.collection_of(source, "open") is None


@every_service
async def test_calls_wait_as_long_as_the_service_asks(site, reader_of, monkeypatch):
    doc = site.add(top := site.top(), "Leave", "The allowance is 23 days in each year.")
    reader = reader_of(open=[top])
    entry = (await reader.refresh())[doc]
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    site.fail(status=503, times=2)
    site.throttle(70, times=1)
    assert "23 days" in await reader.text(entry)
    assert 60 < max(waits) <= 70
    site.throttle(86400)
    with pytest.raises(Unreadable, match=r"429|99991400"):
        await reader.text(entry)


@every_service
async def test_missing_and_wrong_credentials_are_named(site, reader_of):
    top = site.top()
    for name in site.secrets:
        for secrets in ({}, {name: "wrong"}, {name: "two\nlines"}):
            others = {key: value for key, value in site.secrets.items() if key != name}
            if not secrets and isinstance(site, ConfluenceDataCenter):
                continue  # Without a token, its pages are read as web pages.
            reader = reader_of(open=[top], secrets=others | secrets)
            await reader.refresh()
            assert [name in problem.reason for problem in reader.scan.problems] == [True]


@every_service
async def test_a_restricted_source_keeps_what_it_holds_from_an_open_one(site, reader_of):
    top, vault = site.top(), site.top("Vault")
    leave = site.add(top, "Leave", "The allowance is 23 days in each year.")
    pay = site.add(top, "Pay", "The salary bands go from one to nine.")
    draft = site.add(top, "Draft", "Nothing has been decided about this yet.")
    known = await reader_of(open=[top]).refresh()
    excluding = {"sources": [top], "exclude": [site.address(draft)]}
    reader = reader_of(open=excluding, hr=[pay])
    places = [reader.catalog.collection_of(known[d].source, "open") for d in (leave, pay, draft)]
    assert places == ["open", "hr", None]
    now = await reader.refresh()
    assert [d in now and now[d].collection for d in (leave, pay, draft)] == ["open", "hr", False]
    never_listed = reader_of(open=[top], hr=[vault])
    assert never_listed.catalog.collection_of(known[leave].source, "open") is None


@on(*TELL_READERS)
async def test_an_open_collection_takes_only_what_every_employee_may_read(
    site, reader_of, monkeypatch
):
    public, private = site.top(), site.top("Board", readers={ANN, FAY})
    leave = site.add(public, "Leave", "The allowance is 23 days in each year.")
    site.add(private, "Plans", "We will buy our rival in the spring.")
    overruled = not isinstance(site, FeishuDocs)  # which cannot tell if its members are everyone
    reader = reader_of(open={"sources": [public, private], "shared_with_everyone": overruled})
    assert (found := await reader.refresh()).keys() == {leave}
    assert [(s.documents, s.left_out) for s in reader.catalog.states()] == [(1, 0), (0, 1)]
    [problem] = reader.scan.problems
    assert "1 of its 1 documents left out" in problem.reason and "rival" not in problem.in_full
    assert ("does not overrule" in problem.reason) == overruled
    # Admins read the reason in chat, and an address may be all that it takes to open a document.
    assert "://" not in problem.reason and "://" in problem.in_full

    public.readers = {ANN}
    site.fetched.clear()
    later = time.time() + site.trusted_minutes * 60 * 0.9
    monkeypatch.setattr(time, "time", lambda: later)
    await reader.catalog.recheck()
    assert reader.catalog.collection_of(found[leave].source, "open") is None and site.fetched == []
    assert not (await reader.catalog.scan(remote=False)).may_still_exist(found[leave].source)


@on(*TELL_READERS)
async def test_each_document_has_its_own_readers(site, reader_of):
    public, private = site.top(), site.top("Board", readers={ANN, FAY})
    leave = site.add(public, "Leave", "The allowance is 23 days in each year.")
    plans = site.add(private, "Plans", "We will buy our rival in the spring.")
    gone = site.add(private, "Gone", "This one is about to be deleted for good.")
    reader = reader_of(source=[public, private])
    found = await reader.refresh()
    said = reader.scan.permissions
    assert said[found[leave].source].readers == EVERY_EMPLOYEE
    assert {source: p.stamp for source, p in said.items()} == {
        entry.source: entry.stamp for entry in found.values()
    }
    assert await reader.admitted(plans) == {ANN, FAY}

    private.readers = {BOB, FAY}
    site.delete(gone)
    site.fetched.clear()
    began = time.time()
    await reader.refresh_permissions()
    assert await reader.admitted(plans) == {BOB, FAY} and site.fetched == []
    assert all(permission.confirmed_at >= began for permission in reader.permissions.values())
    await reader.refresh()
    assert reader.permissions[found[gone].source].readers == NOBODY

    private.hidden = True
    await reader.refresh_permissions()
    assert reader.permissions[found[plans].source].readers == UNKNOWN
    site.fail()
    restarted = reader_of(source=[public, private])
    await restarted.refresh()
    assert restarted.permissions == {}  # what is on disk confirms nothing
    with pytest.raises(Unreadable):
        await restarted.refresh_permissions()


@on(*WITH_GROUPS)
async def test_groups_are_asked_for_afresh(site, reader_of):
    site.groups["finance"] = {FAY, BOB}
    top = site.top(readers=EVERYONE)
    budget = site.add(top, "Budget", readers={"finance", ANN})
    await reader_of(source=[top]).refresh()
    reader = reader_of(source=[top])
    await reader.refresh()
    assert await reader.admitted(budget) == {ANN, BOB, FAY}
    site.groups["finance"].remove(BOB)
    assert await reader.admitted(budget) == {ANN, FAY}
    site.fail()
    with pytest.raises(Unreadable):
        await reader.admitted(budget)


@every_service
async def test_doctor_tries_what_a_listing_does_not(site, reader_of):
    top = site.top()
    site.add(top, "Leave", "The allowance is 23 days in each year.")
    reader = reader_of(open=[top])
    await reader.refresh()
    findings = await reader.catalog.diagnose()
    assert findings and not any(finding.problem for finding in findings)
    site.fail(status=403)
    assert all(finding.problem for finding in await reader.catalog.diagnose())


@on(ConfluenceCloud)
async def test_a_link_to_the_next_page_leads_to_no_other_host_and_not_in_circles(site, reader_of):
    top = site.top()
    endless = {"results": [], "_links": {"next": f"{site.files_url}/1?cursor=1"}}
    site.fail("/pages", 200, body=endless)
    reader = reader_of(open=[top])
    await reader.refresh()
    assert "does not end" in reader.scan.problems[0].reason and site.downloads == []


@on(MyDrive)
async def test_a_server_withdraws_what_was_closed_without_a_reindex(
    site, workspace_with, monkeypatch
):
    monkeypatch.setattr(rechecking, "TRIES_BEFORE_STALE", 15 * 60 * 20)
    top = site.top()
    site.add(top, "Leave", "The allowance is 23 days in each year.")
    settings = site.settings | {"retrieval": {"watch": False}}
    workspace = workspace_with(settings, site.secrets, open=[site.address(top)])
    async with open_knowledge(workspace, serving=True) as knowledge:
        await knowledge.reindex()
        [state] = (await knowledge.state()).sources
        assert (state.service, state.documents) == ("Google Drive", 1)
        assert (await knowledge.search("allowance", ["open"], judge=False)).passages
        top.readers = {ANN}
        async with asyncio.timeout(30):
            while not (await knowledge.state()).sources[0].left_out:
                await asyncio.sleep(0.05)
        assert not (await knowledge.search("allowance", ["open"], judge=False)).passages


@on(ConfluenceCloud)
async def test_a_stale_open_page_is_found_only_once_its_service_confirms_it(
    site, workspace_with, monkeypatch
):
    page = site.add(top := site.top(), "Leave", "The allowance is 23 days in each year.")
    workspace, now = (
        workspace_with(site.settings, site.secrets, open=[site.address(top)]),
        time.time,
    )
    async with open_knowledge(workspace) as knowledge:
        await knowledge.reindex()
        [source] = await knowledge.indexed()
    monkeypatch.setattr(time, "time", lambda: now() + 16 * 60)
    site.fail()
    async with open_knowledge(workspace) as knowledge:
        assert not (await knowledge.search("allowance", ["open"], judge=False)).passages
        assert not await knowledge.document(source, ["open"])
        assert (await knowledge.state()).unconfirmed == {"open": 1}
    site.faults.clear()
    site.fetched.clear()
    async with open_knowledge(workspace) as knowledge:
        assert (await knowledge.search("allowance", ["open"], judge=False)).passages
        assert not (await knowledge.state()).unconfirmed and page not in site.fetched
