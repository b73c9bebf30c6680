"""Web search, through Tavily."""

from typing import Any

from langchain.tools import ToolRuntime, tool

from agent.answering.evidence import WEB
from agent.tools.rule import ToolRule
from agent.tools.search import show
from config.texts.agent import SEARCHING_WEB
from config.tools import WebSearchSettings
from knowledge.results import Passage

PASSAGE_LENGTH = 2000


def web_search_rule(settings: WebSearchSettings, key: str) -> ToolRule:
    from langchain_tavily import TavilySearch

    tavily = TavilySearch(
        tavily_api_key=key,
        api_base_url=settings.base_url.rstrip("/"),
        max_results=settings.results,
        include_domains=settings.domains,
    )

    @tool
    async def web_search(query: str, runtime: ToolRuntime[Any]) -> str:
        """Search the public web, for what is not about the company. The query leaves it."""
        found = await tavily.ainvoke({"query": query})
        if isinstance(found, str):  # Its advice, when there are no results.
            return "Nothing was found."
        if "error" in found:
            raise found["error"]
        passages = [
            Passage(WEB, url, page.get("title") or url, page["content"][:PASSAGE_LENGTH], link=url)
            for page in found["results"]
            if (url := page["url"]).startswith(("https://", "http://"))
        ]
        listing = runtime.context.evidence.add(passages)
        return show(f"From the public web, not from the company:\n{listing}", runtime)

    return ToolRule(web_search, SEARCHING_WEB, outbound=True)
