import pytest

from knowledge.permissions.readers import UNKNOWN
from knowledge.results import Reindexed
from knowledge.sources.confluence import walk
from knowledge.sources.confluence.addresses import parse_address
from tests.emulators.sources.confluence import (
    ConfluenceCloud,
    ConfluenceCloudWithoutId,
    ConfluenceDataCenter,
)
from tests.knowledge.sources.conftest import on
from tests.knowledge.sources.helpers import ANN, BOB, FAY

both = on(ConfluenceCloud, ConfluenceDataCenter)
CLOUD, OWN = ConfluenceCloud.site, ConfluenceDataCenter.site


@pytest.fixture(params=["page by page", "through the search"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(walk, "FEW", 50 if request.param == "page by page" else 0)


async def test_addresses_from_the_browser(workspace_with):
    workspace = workspace_with(open=["docs"], secrets={"CONFLUENCE_TOKEN": "t"})
    for url, named in {
        f"{CLOUD}/spaces/HR": ("space", "space:HR"),
        f"{CLOUD}/spaces/HR/overview?homepageId=7": ("space", "space:HR"),
        f"{CLOUD}/spaces/~712020abc/pages": ("space", "space:~712020ABC"),
        f"{CLOUD}/spaces/HR/pages/42/Annual+leave#Days": ("page", "42"),
        f"{CLOUD}/spaces/HR/pages/edit-v2/42": ("page", "42"),
        f"{CLOUD}/spaces/HR/folder/43?atlOrigin=x": ("folder", "43"),
        f"{CLOUD}/spaces/HR/blog/2026/05/28/44/News": ("blogpost", "44"),
        f"{CLOUD}/x/AYAB": ("page", "98305"),
        f"{CLOUD}/home": ("", ""),
        f"{OWN}/display/HR/": ("space", "space:HR"),
        f"{OWN}/display/hr/Annual+Leave%3F": ("title", "title:HR/annual leave?"),
        f"{OWN}/pages/viewpage.action?pageId=42": ("page", "42"),
        f"{OWN}/pages/viewpage.action?spaceKey=HR&title=Pay": ("title", "title:HR/pay"),
        f"{OWN}/spaces/viewspace.action?key=HR": ("space", "space:HR"),
    }.items():
        assert parse_address(url, workspace)[:3] == (CLOUD if CLOUD in url else OWN, *named)


async def test_the_token_is_only_for_its_own_site(workspace_with):
    def is_confluence(url, secrets, settings=None, **more):
        workspace = workspace_with(settings, secrets, open={"sources": [url], **more})
        return parse_address(url, workspace) is not None

    page, token = f"{OWN}/display/HR", ConfluenceDataCenter.secrets
    assert is_confluence(page, token)
    assert not is_confluence(page, {})
    assert not is_confluence(page, ConfluenceCloud.secrets)
    assert not is_confluence(page, token, {"confluence": {"site": "https://other.example.com"}})
    assert not is_confluence(page, token, login={"wiki.example.com": "WIKI_LOGIN"})
    assert not is_confluence(page, token, login={"other.example.com": "CONFLUENCE_TOKEN"})


@on(ConfluenceDataCenter)
async def test_data_center_must_be_named_only_if_it_is_one_of_several_sites(site, reader_of):
    space = site.top()
    site.site = f"{site.url}/confluence"
    page = site.add(space, "Leave")
    both_sites = [space, f"{site.files_url}/display/PUBLIC"]
    reader = reader_of(open=both_sites, settings={"api_url": None})
    await reader.refresh()
    assert f"confluence.site: {site.url}" in reader.scan.problems[0].reason and site.calls == []
    assert (await reader_of(open=[space], settings={"api_url": None}).refresh()).keys() == {page}
    named = reader_of(open=both_sites, settings={"api_url": None, "site": site.url})
    assert len((await named.catalog.scan()).entries) == 2


@on(ConfluenceCloudWithoutId, ConfluenceDataCenter)
async def test_api_url_may_end_in_the_sites_path_and_cloud_needs_no_id(site, reader_of):
    page = site.add(space := site.top(), "Leave")
    for api_url in (site.url, f"{site.url}/{site.site.rpartition('/')[2]}/"):
        assert (await reader_of(open=[space], settings={"api_url": api_url}).refresh()).keys() == {
            page
        }


@on(ConfluenceCloud)
async def test_a_space_is_found_by_the_new_key_that_its_address_shows(site, reader_of):
    page = site.add(site.top(more={"currentActiveAlias": "PEOPLE"}), "Leave")
    assert (await reader_of(open=[f"{CLOUD}/spaces/PEOPLE/overview"]).refresh()).keys() == {page}


@both
async def test_a_reader_must_pass_every_restriction_above_a_page(site, reader_of, either_way):
    site.page_size = 2
    site.groups |= {"managers": {ANN, FAY}, "finance": {FAY, BOB}, "a": set(), "b": set()}
    space = site.top()
    kind = "folder" if isinstance(site, ConfluenceCloud) else "page"
    managers = site.add(space, "Managers", readers={"a", "b", "managers"}, kind=kind)
    child = site.add(managers, "Reviews")
    both_groups = site.add(site.add(child, "Pay", readers={"finance"}), "Bands")
    sheet = site.add(both_groups, "bands.csv", "band,pay\n1,50", kind="attachment")
    orphan = site.add(site.add(space, "Unpublished", status="draft"), "Orphan")
    fresh = site.add(space, "Fresh", readers={BOB})
    if isinstance(site, ConfluenceCloud):
        site.unindexed = {fresh}
    news = site.add(space, "News", kind="blogpost", readers={"staff"})
    reader = reader_of(source=[space])
    found = await reader.refresh()
    admitted = [await reader.admitted(doc) for doc in (child, both_groups, sheet, fresh, news)]
    assert admitted == [{ANN, FAY}, {FAY}, {FAY}, {BOB}, {ANN, BOB, FAY}]
    assert reader.permissions[found[orphan].source].readers == UNKNOWN

    tree = reader_of(source=[child])
    assert {doc.title for doc in await tree.refresh()} == {"Reviews", "Pay", "Bands", "bands.csv"}
    assert await tree.admitted(child) == {ANN, FAY}
    assert "| 1 | 50 |" in await tree.text(tree.entries[sheet])
    assert not any("Authorization" in headers for headers in site.downloads)

    opened = reader_of(open=[space])
    assert (await opened.refresh()).keys() == {news}
    assert [p.expected for p in opened.scan.problems if "left out" in p.reason] == [True]
    assert Reindexed(problems=opened.scan.problems).counts()["unreadable"] == 0


@on(ConfluenceCloud)
async def test_everyone_is_named_or_an_access_class_and_never_guessed(site, reader_of):
    page = site.add(space := site.top(), "Leave")
    unnamed = reader_of(open=[space], settings={"everyone": ["stuff"]})
    assert await unnamed.refresh() == {}
    assert "names stuff, which is no group" in unnamed.scan.problems[0].reason
    space.readers = {"staff", "ANONYMOUS"}
    assert (await reader_of(open=[space]).refresh()).keys() == {page}
    classes = {"all-licensed-users": {page}, "ALL_LICENSED_USERS": {page}, "anonymous-users": set()}
    for site.roles in (False, True):
        for name, taken in classes.items():
            space.readers = {name}
            assert (await unnamed.refresh()).keys() == taken


@both
async def test_hidden_emails_are_mapped_and_closed_accounts_read_nothing(site, reader_of):
    page = site.add(space := site.top(), "Pay", readers={ANN, BOB, FAY})
    site.hidden_emails, site.deactivated = {ANN}, {BOB}
    reader = reader_of(source=[space])
    await reader.refresh()
    assert await reader.admitted(page) == {FAY}
    assert any("confluence.accounts" in f.problem for f in await reader.catalog.diagnose())
    reader = reader_of(source=[space], settings={"accounts": {ANN.upper(): site.account(ANN)}})
    await reader.refresh()
    assert await reader.admitted(page) == {ANN, FAY}


@on(ConfluenceCloud)
async def test_cloud_vetoes_before_the_next_refresh(site, reader_of):
    page = site.add(space := site.top(), "Pay", readers={ANN, BOB, FAY})
    file = site.add(page, "pay.txt", kind="attachment")
    reader = reader_of(source=[space])
    await reader.refresh()
    page.readers = {ANN, FAY}
    assert await reader.vetoed(page) == await reader.vetoed(file) == {BOB}
    site.administrator = False
    assert await reader.vetoed(page) == set()


@on(ConfluenceDataCenter)
async def test_a_space_whose_readers_are_not_told_is_not_open(site, reader_of):
    site.add(space := site.top(), "Leave")
    site.administrator = False
    reader = reader_of(open=[space])
    assert await reader.refresh() == {}
    assert "space's administrators" in reader.scan.problems[0].reason


@on(ConfluenceCloud)
async def test_a_missing_scope_is_named(site, reader_of):
    site.add(site.add(space := site.top(), "Pay", readers={ANN}), "a.txt", kind="attachment")
    for path, scope in {
        "/restriction": "read:content-details:confluence",
        "/attachments": "read:attachment:confluence",
        "/pages": "read:page:confluence",
        "/memberof": "read:group:confluence",
    }.items():
        site.lacks_scope = path
        reader = reader_of(source=[space])
        await reader.refresh()
        said = [p.reason for p in reader.scan.problems]
        assert scope in str([*said, *await reader.catalog.diagnose()])


@both
async def test_macros_show_their_text_and_include_nothing(site, reader_of):
    def macro(name, inside):
        return f'<ac:structured-macro ac:name="{name}">{inside}</ac:structured-macro>'

    def parameter(name, value):
        return f'<ac:parameter ac:name="{name}">{value}</ac:parameter>'

    link = '<ac:link><ri:page ri:content-title="{}"/>{}</ac:link>'
    own_text = "<ac:plain-text-link-body><![CDATA[the <form>]]></ac:plain-text-link-body>"
    status = macro("status", parameter("colour", "Green") + parameter("title", "DONE"))
    storage = [
        macro("info", "<ac:rich-text-body><p>Ask&nbsp;early.</p></ac:rich-text-body>"),
        macro("code", "<ac:plain-text-body><![CDATA[a <b> && c]]></ac:plain-text-body>"),
        macro("include", parameter("", link.format("Salaries", ""))),
        f"<p>See {link.format('Travel', '')} and {link.format('Form 7', own_text)} by ",
        f'<time datetime="2026-06-01" />, or <ac:link><ri:user ri:userkey="{site.account(ANN)}"/>',
        "</ac:link>.</p><ac:placeholder>Type here</ac:placeholder>",
        f"<table><tr><th>Step</th><th>State</th></tr><tr><td>VPN</td><td>{status}</td></tr></table>",
        "<ac:task-list><ac:task><ac:task-id>9</ac:task-id><ac:task-status>complete</ac:task-status>",
        "<ac:task-body>签合同</ac:task-body></ac:task></ac:task-list>",
    ]
    page = site.add(space := site.top(), "Leave", "".join(storage))
    reader = reader_of(open=[space])
    assert (await reader.text((await reader.refresh())[page])).split("\n\n") == [
        "Ask early.",
        "```\na <b> && c\n```",
        "See Travel and the <form> by 2026-06-01, or Ann.",
        "| Step | State |\n| --- | --- |\n| VPN | DONE |",
        "- complete: 签合同",
    ]
