"""Opens a ticket in the company's service desk. Copy this file into your workspace.

tools:
  python: [company_tickets:create_ticket]
  confirm: [create_ticket]
"""

import os
from typing import Any, Literal

import aiohttp
from langchain.tools import ToolRuntime


async def create_ticket(
    title: str,
    details: str,
    runtime: ToolRuntime[Any],
    priority: Literal["low", "normal", "high"] = "normal",
) -> str:
    """Open an IT ticket for the person who is asking."""
    asker = runtime.context.asker  # From the platform. The model neither sees nor sets it.
    ticket = {
        "title": title,
        "details": details,
        "priority": priority,
        "requester": asker.email or asker.id,
    }
    url = f"{os.environ['TICKETS_URL']}/tickets"
    headers = {"Authorization": f"Bearer {os.environ['TICKETS_TOKEN']}"}
    async with aiohttp.request("POST", url, json=ticket, headers=headers) as response:
        response.raise_for_status()
        return f"Opened ticket {(await response.json())['id']}."
