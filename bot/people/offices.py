"""Where a person works, and what follows from that."""

import re
from zoneinfo import ZoneInfo

from agent.turn import Asker
from bot.people.directory import Person
from config.settings import Settings
from config.workplace import OfficeSettings


def asker_of(settings: Settings, person: Person) -> Asker:
    """From the platform's profile, else from the person's office."""
    name = _office_of(settings, person)
    office, profile = settings.offices.get(name, OfficeSettings()), person.profile
    timezone = profile.timezone or (office.timezone.key if office.timezone else "")
    city = profile.city or office.city or name
    return Asker(
        profile.name,
        city,
        timezone,
        name,
        profile.title,
        profile.department,
        person.id,
        person.email,
    )


def zone_of(settings: Settings, person: Person) -> ZoneInfo:
    return asker_of(settings, person).zone or settings.timezone


def other_offices_collections(settings: Settings, own: str, question: str = "") -> frozenset[str]:
    """What the first search leaves out for someone of this office, unless the question names it."""
    if own not in settings.offices:
        return frozenset()
    wanted: set[str] = set()
    others: set[str] = set()
    for name, office in settings.offices.items():
        names = (re.escape(word) for word in (name, office.city, *office.aliases) if word)
        found = re.findall(rf"(?<![a-z])({'|'.join(names)})(?![a-z])", question, re.IGNORECASE)
        # "US" is an office, "us" is not.
        named = any(len(word) > 3 or not word.islower() for word in found)
        (wanted if named or name == own else others).update(office.collections)
    return frozenset(others - wanted)


def _office_of(settings: Settings, person: Person) -> str:
    """By the people file, else by the city or time zone in the profile."""
    profile = person.profile
    for clue in filter(None, (person.record.office, profile.city, profile.timezone)):
        matches = [
            name
            for name, office in settings.offices.items()
            if clue.lower() in (name.lower(), office.city.lower(), str(office.timezone).lower())
        ]
        if len(matches) == 1:
            return matches[0]
        if clue == person.record.office:
            return clue
    return ""
