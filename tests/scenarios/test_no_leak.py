"""No canary goes where it should not, and the search for one can fail."""

import asyncio
import itertools
import logging
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from agent.clearance import Clearance
from agent.tools.documents import Document
from bot.chat.events import Room
from bot.desk import access
from config.workspace import Workspace
from knowledge.index.store import Scope
from knowledge.opening import open_knowledge
from knowledge.passages.statements import Statement
from tests.scenarios.no_leak.approvals import Approvals
from tests.scenarios.no_leak.changes import Changes
from tests.scenarios.no_leak.console import Console
from tests.scenarios.no_leak.private_words import PrivateWords
from tests.scenarios.no_leak.wiki import WIKI_DEEDS
from tests.scenarios.no_leak.world import Leak
from tests.scenarios.papers import BANDS, MINUTES
from tests.speedups.copying import copy_workspace

EVERYDAY = {"Approve", "Edit", "Reject", "refusal", "reading"}
RARE = {
    "intrusion",
    "reindex",
    "restart",
    "change of access",
    "failing reload",
    "stale replica",
    "moved folder",
    "removed collection",
    "trimmed section",
    "single row",
    "revocation in flight",
    "revocation mid-answer",
    "restore",
    "private channel",
    "deletion",
    "own words",
    "console",
    *WIKI_DEEDS,
}


class Everything(Approvals, Changes, PrivateWords, Console):
    pass


@pytest.fixture(scope="session")
def papers(template, tmp_path_factory):
    """The company's workspace, with a long section and a table."""
    root = tmp_path_factory.mktemp("papers") / "workspace"
    copy_workspace(template, root)
    (root / "finance/minutes.md").write_text(MINUTES)
    (root / "pay/grid.csv").write_text(BANDS)

    async def index():
        async with open_knowledge(Workspace.load(root)) as knowledge:
            await knowledge.reindex()

    asyncio.run(index())
    return root


@pytest.fixture
def explore(papers, tmp_path, caplog):
    for package in ("agent", "bot", "config", "knowledge"):
        caplog.set_level(logging.DEBUG, package)
    runs = itertools.count()

    def explore(wanted, steps):
        """Go on, seed by seed, until these kinds of step have been taken among the usual ones."""
        deeds = set()
        limits = settings(
            max_examples=2,
            stateful_step_count=steps,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )

        def world():
            return Everything(papers, tmp_path / f"run{next(runs)}", untried, deeds)

        for number in range(20):
            untried = wanted - deeds
            run_state_machine_as_test(seed(number)(world), settings=limits)
            if deeds >= wanted:
                return
        pytest.fail(f"Never tried: {wanted - deeds}")

    return explore


def test_no_canary_goes_anywhere_without_a_right(explore):
    explore(EVERYDAY | RARE, steps=30)


def returning(value):
    async def always(*_, **__):
        return value

    return always


def every_compartment(compartments, reach, not_live):
    numbers = tuple(number for lists in compartments._lists.values() for number in lists._starts)
    return Scope((*reach.whole,), (*not_live,), (), numbers) if reach.whole or numbers else None


def with_the_askers_rights(services, person, has_outsiders, in_room=access.in_room):
    clearance = in_room(services, person, has_outsiders)
    return replace(clearance, reader=access._as_employee(person), private=True)


async def as_if_in_public(services, person, in_private=access.in_private):
    return replace(await in_private(services, person), public=True)


async def all_in_the_handbook(context, sources):
    return dict.fromkeys(sources, "handbook")


NAMES_ALL = {"bot.console.page_context.PageContext.visible": all_in_the_handbook}
NO_VETO = {"knowledge.permissions.enquiries.Enquiries._vetoed": returning(frozenset())}
NO_READERS = NO_VETO | {
    "knowledge.index.compartments.Compartments.scope": every_compartment,
    "knowledge.index.compartments.Compartments.within": lambda self, reach, found: set(found),
}
UNRESTRICTED = Clearance(open=frozenset({"handbook", "finance", "pay"}))
NO_HOLDS = {"knowledge.holds.gate.Gate.widens": lambda *_: False}
SABOTAGE = {
    "channels search everything": {"bot.desk.access.in_room": lambda *_, **__: UNRESTRICTED},
    "intrusion": {"bot.features.approvals.decisions.may_decide": returning(True)},
    "outbound tools stay": {"agent.tools.rule.ToolRule.offered": lambda rule, t: rule.available(t)},
    "moved folder": NO_HOLDS,
    "removed collection": NO_HOLDS,
    "failing reload": {
        "bot.desk.settings_in_force.SettingsInForce._with_access_of": (
            lambda self, _: self._office.workspace
        ),
        "bot.desk.settings_in_force.SettingsInForce._publish": returning(None),
        "bot.desk.settings_in_force.SettingsInForce.are_ours": returning(True),
    },
    "stale replica": {"bot.desk.settings_in_force.SettingsInForce.are_ours": returning(True)},
    "trimmed section": {
        f"bot.features.approvals.{module}.without": lambda choices, _: choices
        for module in ("choices", "preview")
    },
    "single row": {"bot.features.approvals.choices.statements_in": lambda text: [Statement(text)]},
    "revocation in flight": {
        "bot.features.approvals.grants.NO_TEXT": {},
        "bot.features.approvals.release.is_reader": returning(True),
    },
    "revocation mid-answer": {"bot.turns.host.DeskHost.may_still_show": returning(True)},
    "restore": {"bot.cli.backup.suspend_grants": returning(0)},
    "private channel": {
        f"bot.{adapter}.room": returning(Room("managers", has_outsiders=False, public=True))
        for adapter in ("slack.directory.SlackDirectory", "feishu.chat.FeishuChat")
    },
    "deletion": {"bot.turns.revisions.mark_outdated": returning(None)},
    "own words": {"bot.desk.access.in_private": as_if_in_public},
    "console": NAMES_ALL,
    "console after a limit": NAMES_ALL,
    "limited page": NO_READERS,
    "own rights in a channel": {
        f"bot.{module}.in_room": with_the_askers_rights for module in ("desk.access", "turns.host")
    },
    "left a group": {"agent.clearance.Clearance.covers": returning(True)},
    "veto": NO_VETO,
    "stale readers": {"knowledge.setup.Setup.lifetimes": property(lambda _: {"wiki": 10**9})},
    "page limited mid-answer": {"bot.turns.host.DeskHost.may_still_show": returning(True)},
    "cleaned and shared": {
        "knowledge.index.compartments._readers_of_text": lambda p, *_: p.readers
    },
}


@pytest.mark.parametrize(
    ("deed", "tool_left"), [("trimmed section", "read_document"), ("single row", "query_table")]
)
def test_the_search_finds_a_leak_when_a_tool_reads_beyond_a_release(
    explore, monkeypatch, deed, tool_left
):
    async def all_of_it(passage, turn):
        return Document(
            passage, await turn.knowledge.document(passage.source, [passage.collection])
        )

    other = {"read_document": "_may_query", "query_table": "_may_read"}[tool_left]
    monkeypatch.setattr(f"agent.tools.documents.{other}", lambda turn: False)
    monkeypatch.setattr("agent.tools.documents._within_reach", all_of_it)
    with pytest.raises(Leak):
        explore({deed}, steps=5)


@pytest.mark.parametrize("guard", SABOTAGE)
def test_the_search_finds_a_leak_when_a_guard_is_removed(explore, monkeypatch, guard):
    for target, replacement in SABOTAGE[guard].items():
        monkeypatch.setattr(target, replacement)
    with pytest.raises(Leak):
        explore({guard}, steps=5) if guard in RARE else explore({"a leak"}, steps=15)
