"""What all groups of settings have in common."""

import re
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict

from config.language import Language

Platform = Literal["slack", "feishu", "web"]
"""The one list of platforms. Each has its adapter in `bot/<name>`, and each but the playground,
which stays last, has its `PlatformSettings` in `config/<name>.py`."""

PLAYGROUND: Platform = get_args(Platform)[-1]
PLATFORM_ID = rf"^({'|'.join(get_args(Platform))}):[\w-]+$"


class Group(BaseModel):
    """A group of settings. Unknown keys are errors, so a typo can never open a collection."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class PlatformSettings(Group):
    """A platform's settings, and what the rest of Askdesk needs to know of it."""

    needed_secrets: ClassVar[tuple[str, ...]]
    other_secrets: ClassVar[tuple[str, ...]] = ()
    """Any of these asks for the platform too."""
    id_example: ClassVar[str]
    id_pattern: ClassVar[str]
    """Finds a person's id in a cell of the people file."""
    column_pattern: ClassVar[str]
    """What that column may be called, once its spaces and marks are gone."""
    usual_language: ClassVar[Language] = "en"


@cache
def platform_settings() -> dict[Platform, type[PlatformSettings]]:
    names = get_args(Platform)[:-1]
    return {name: resolve_name(f"config.{name}:{name.title()}Settings") for name in names}


def ways_to_name_a_person() -> str:
    ids = (f"{name}:{platform.id_example}" for name, platform in platform_settings().items())
    return f"email, {' or '.join(ids)}"


def _person(name: str) -> str:
    if re.fullmatch(PLATFORM_ID, name):
        return name
    if re.fullmatch(r"[^@\s:]+@[^@\s]+", name):
        return name.lower()
    raise ValueError(f"{name!r} names nobody; write an {ways_to_name_a_person()}")


def _address(url: str) -> str:
    if not re.match(r"https?://[^/\s]+", url):
        raise ValueError("write an address that starts with http:// or https://")
    return url


Who = Annotated[str, AfterValidator(_person)]
"""An email, or the id of a person or group with its platform in front."""

Address = Annotated[str, AfterValidator(_address)]
