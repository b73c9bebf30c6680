import itertools

import pytest
from pydantic import ValidationError

from config.collections import Collection
from knowledge.permissions.reader_lists import ReaderLists
from knowledge.permissions.readers import (
    EMPLOYEES,
    EVERY_EMPLOYEE,
    NOBODY,
    UNKNOWN,
    Readers,
    principal,
)


def subsets(items):
    return [set(c) for size in range(len(items) + 1) for c in itertools.combinations(items, size)]


def test_a_person_must_pass_every_level():
    levels = subsets([EMPLOYEES, "hr", "leads"])
    people = [{EMPLOYEES, *groups} for groups in subsets(["hr", "leads"])]
    for space, page, person in itertools.product(levels, levels, people):
        admitted = bool(person & space and person & page)
        assert Readers.of(space, page).admit(person) == admitted
        assert (Readers.of(space) & Readers.of(page)).admit(person) == admitted
        assert not Readers.of(space, page).admit(set())
        assert not (Readers.of(space) & UNKNOWN).admit(person)
    assert Readers.of() == UNKNOWN != NOBODY
    assert Readers.of([EMPLOYEES, "hr"], [EMPLOYEES]) == EVERY_EMPLOYEE


def test_many_lists_are_judged_as_each_would_be_alone():
    levels, lists = subsets([EMPLOYEES, "hr", "leads"]), ReaderLists()
    readers = [Readers.of(*some) for n in range(4) for some in itertools.combinations(levels, n)]
    assert lists.admitting({EMPLOYEES}) == ()
    for count, one in enumerate(readers):
        lists.add(count, one)
        for person in levels:
            admitting = (n for n in range(count + 1) if readers[n].admit(person))
            assert lists.admitting(person) == tuple(admitting)


def test_principals_of_different_sites_never_meet():
    assert principal("wiki", "a", "group", "b:c") != principal("wiki", "a:group", "b", "c")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"guests": True}, "only employees read"),
        ({"readers": ["eve@example.com"]}, "only employees read"),
        ({"experts": ["eve@example.com"]}, "only an open collection"),
        ({"approvers": ["eve@example.com"]}, "its sources decide"),
        ({"sources": ["docs/hr"]}, "docs/hr cannot tell who may read"),
        ({"access": "restricted", "permissions_minutes": 5}, "no effect with access: restricted"),
    ],
)
def test_settings_that_would_overrule_the_source_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        Collection(**{"access": "source", "sources": ["https://example.com/wiki"], **settings})
