"""Who is asking, and what time it is."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from langchain.tools import ToolRuntime, tool

from agent.tools.rule import ToolRule
from agent.turn import Asker
from config.texts.agent import CHECKING


@tool
async def about_asker(runtime: ToolRuntime[Any]) -> str:
    """The name, city and time zone of the person who is asking."""
    asker: Asker = runtime.context.asker or Asker("")
    facts = {"Name": asker.name, "City": asker.city, "Time zone": asker.timezone}
    return "\n".join(f"{fact}: {value or 'unknown; ask them'}" for fact, value in facts.items())


def asker_rules(company_zone: ZoneInfo) -> list[ToolRule]:
    @tool
    async def current_time(runtime: ToolRuntime[Any], timezone: str = "") -> str:
        """The date and time in an IANA zone such as Asia/Shanghai; by default, the asker's."""
        asker: Asker = runtime.context.asker or Asker("")
        try:
            zone = ZoneInfo(timezone or asker.timezone or company_zone.key)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return "There is no such time zone. Give an IANA name, such as Europe/Berlin."
        return f"{datetime.now(zone):%A %Y-%m-%d %H:%M} in {zone.key} (UTC{datetime.now(zone):%z})"

    return [ToolRule(about_asker, CHECKING), ToolRule(current_time, CHECKING)]
