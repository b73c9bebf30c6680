import time

from knowledge.sources.drive import connector
from knowledge.sources.drive.addresses import parse_address
from tests.emulators.sources.drive import ACCOUNT, MyDrive, SharedDrive, error_body
from tests.emulators.sources.service import iso
from tests.knowledge.sources.conftest import on
from tests.knowledge.sources.helpers import ANN, BOB, FAY, reasons

both = on(MyDrive, SharedDrive)
DELEGATED = {"act_as": "admin@example.com"}


def test_addresses_from_the_browser():
    for url in (
        "https://drive.google.com/drive/folders/1a-_B?usp=sharing",
        "https://drive.google.com/drive/u/1/folders/1a-_B/",
        "https://drive.google.com/file/d/1a-_B/view",
        "https://drive.google.com/open?id=1a-_B",
        "https://docs.google.com/document/u/0/d/1a-_B/edit?tab=t.0",
        "https://docs.google.com/a/example.com/spreadsheets/d/1a-_B/edit#gid=0",
        "https://docs.google.com/presentation/d/1a-_B",
    ):
        assert parse_address(url).id == "1a-_B"
    assert parse_address("https://docs.google.com/document/d/e/2PACX-1v/pub") is None
    assert parse_address("https://docs.google.com/spreadsheets/d/1a/export?format=csv") is None
    assert not parse_address("https://drive.google.com/open?id=a'+or+name!='").kind


@on(MyDrive)
async def test_an_address_that_names_no_folder_is_explained(site, reader_of):
    reader = reader_of(open=["https://drive.google.com/drive/my-drive"])
    await reader.refresh()
    assert "paste the address of a folder" in reader.scan.problems[0].reason and not site.calls


@on(SharedDrive)
async def test_docs_sheets_slides_and_files_are_read(site, reader_of):
    top = site.top(more={"key": "0-abc"})
    folder = site.add(top, "Policies", kind="folder")
    kinds = ("document", "spreadsheet", "presentation", "file")
    docs = [site.add(folder, f"A {kind}", f"Text of a {kind}", kind=kind) for kind in kinds]
    docs.append(site.add(folder, "Huge", "Over ten megabytes", kind="document", more={"huge": 1}))
    site.add(folder, "Survey", kind="form")
    elsewhere = site.add(site.top("Board", readers={ANN}), "Plans")
    shortcut = site.add(folder, "Plans", kind="shortcut", more={"to": elsewhere})
    reader = reader_of(open=[f"{site.address(top)}?resourcekey=0-abc"])
    found = await reader.refresh()
    assert found.keys() == set(docs)
    for doc in docs:
        assert doc.text in await reader.text(found[doc]) and found[doc].title == doc.title
    assert len(site.downloads) == 2 and not any("Authorization" in h for h in site.downloads)
    assert reader.scan.skipped == {("open", ".gform"): 1}
    assert list(reasons(reader.scan)) == [f"https://drive.google.com/open?id={shortcut.id}"]
    assert sum("/permissions" in call for call in site.calls) == 1


@on(MyDrive)
async def test_a_file_without_an_extension_is_known_by_its_type(site, reader_of):
    doc = site.add(top := site.top(), "Policy v1.2", more={"type": "application/pdf"})
    entry = (await reader_of(open=[top]).refresh())[doc]
    assert (entry.name, entry.title) == ("Policy v1.2.pdf", "Policy v1.2")


@both
async def test_links_other_domains_and_lapsed_permissions_admit_nobody(site, reader_of):
    site.page_size = 2
    top, bob = site.top(readers={ANN}), {"type": "user", "emailAddress": BOB}
    domain = {"type": "domain", "domain": "example.com", "allowFileDiscovery": True}
    admit_nobody = [
        domain | {"allowFileDiscovery": False},
        domain | {"domain": "partner.example.org"},
        domain | {"view": "metadata"},
        {"type": "anyone", "allowFileDiscovery": False},
        bob | {"deleted": True},
        bob | {"expirationTime": iso(time.time() + 60)},
    ]
    closed = site.add(top, "Closed", more={"permissions": admit_nobody})
    lasting = bob | {"expirationTime": iso(time.time() + 86_400)}
    shared = site.add(top, "Shared", more={"permissions": [*admit_nobody, lasting]})
    folder = site.add(top, "All", kind="folder", more={"permissions": [domain]})
    for_all = site.add(folder, "Menu")
    reader = reader_of(source=[top], settings={"everyone": []})
    await reader.refresh()
    admitted = [await reader.admitted(doc) for doc in (closed, shared, for_all)]
    assert admitted == [{ANN}, {ANN, BOB}, {ANN, BOB, FAY}]
    assert (await reader_of(open=[top]).refresh()).keys() == {for_all}
    assert await reader_of(open=[top], settings={"everyone": []}).refresh() == {}


@both
async def test_a_viewer_cannot_tell_who_may_read(site, reader_of):
    doc = site.add(top := site.top(), "Leave")
    site.editor = False
    reader = reader_of(open=[top])
    assert await reader.refresh() == {}
    assert f"make {ACCOUNT} an editor" in reader.scan.problems[0].reason
    assert (await reader_of(hr=[top]).refresh()).keys() == {doc}


@on(MyDrive)
async def test_throttling_under_403_is_sat_out_and_an_incomplete_list_is_not_believed(
    site, reader_of
):
    doc = site.add(top := site.top(), "Leave")
    site.fail("/drive/v3", 403, times=5, body=error_body(403, "userRateLimitExceeded"))
    reader = reader_of(open=[top])
    source = (await reader.refresh())[doc].source
    site.incomplete = True
    site.delete(doc)
    await reader.refresh()
    assert reader.scan.may_still_exist(source) and "incomplete" in reader.scan.problems[0].reason


@on(MyDrive)
async def test_delegation_gives_nested_groups_and_a_veto(site, reader_of):
    site.groups["finance"], site.nested_across_domains = {BOB, FAY}, {"finance"}
    doc = site.add(top := site.top(readers={"finance"}), "Budget")
    reader = reader_of(source=[top], settings=DELEGATED)
    await reader.refresh()
    assert await reader.admitted(doc) == {BOB, FAY}
    top.readers = {FAY, ANN}
    site.groups["staff"].remove(ANN)
    assert await reader.vetoed(doc) == {ANN, BOB}

    top.readers, site.delegated = {"finance"}, {"drive.readonly"}
    reader = reader_of(source=[top], settings=DELEGATED)
    await reader.refresh()
    assert await reader.admitted(doc) == set()
    assert "admin.directory.group.member.readonly" in (await reader.catalog.diagnose())[-1].problem


@on(MyDrive)
async def test_the_companys_domain_is_by_default_that_of_its_admins(site, catalog_with):
    site.add(top := site.top(), "Leave")
    for admins, drive, taken in (
        ([ANN, BOB, "slack:U024BE7LH"], {}, 1),
        ([ANN, "max@partner.example.org"], {}, 0),
        (["max@partner.example.org"], {}, 0),
        (["max@partner.example.org"], DELEGATED, 1),
        ([ANN], {"everyone": ["all@example.com"]}, 0),
    ):
        settings = {"admins": admins, "drive": {"api_url": site.url, **drive}}
        catalog = catalog_with(settings=settings, secrets=site.secrets, open=[site.address(top)])
        assert len((await catalog.scan()).entries) == taken


@on(MyDrive)
async def test_of_many_groups_only_the_askers_own_are_asked_about(site, reader_of, monkeypatch):
    monkeypatch.setattr(connector, "FEW_GROUPS", 2)
    site.groups |= {"finance": {BOB, FAY}, "legal": set(), "sales": set()}
    doc = site.add(top := site.top(readers={"finance", "legal", "sales", "unknown"}), "Budget")
    reader = reader_of(source=[top])
    await reader.refresh()
    site.groups["finance"].remove(BOB)
    assert await reader.admitted(doc) == {FAY}
    assert sum("hasMember" in call for call in site.calls) == 2
