import zlib
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from config.errors import SetupError
from knowledge.opening import open_knowledge
from tests.knowledge.company import OPEN, RESTRICTED, best, sources


class Provider:
    """OpenAI's embeddings API under DashScope's batch limit, and Cohere's rerank API."""

    def __init__(self):
        self.seen, self.embedded = [], []
        self.keys = set()
        self.down = False

    async def embeddings(self, request):
        texts = (await self.accept(request))["input"]
        if len(texts) > 10 or not all(isinstance(text, str) for text in texts):
            raise web.HTTPBadRequest
        self.seen += texts
        self.embedded += texts
        data = [{"index": n, "embedding": self.bag_of_words(t)} for n, t in enumerate(texts)]
        return web.json_response({"object": "list", "data": data})

    async def rerank(self, request):
        texts = (await self.accept(request))["documents"]
        self.seen += texts
        results = [
            {"index": n, "relevance_score": 0.99 if "pool" in text else 0.001}
            for n, text in enumerate(texts)
        ]
        return web.json_response({"results": sorted(results, key=lambda r: -r["relevance_score"])})

    async def accept(self, request):
        if self.down:
            raise web.HTTPUnauthorized(text=await request.text())
        self.keys.add(request.headers["Authorization"])
        return await request.json()

    @staticmethod
    def bag_of_words(text):
        words = {zlib.crc32(word.encode()) % 256 for word in text.lower().split()}
        return [3.0 * (n in words) for n in range(256)]


@asynccontextmanager
async def running_provider(provider):
    app = web.Application()
    app.router.add_post("/v1/embeddings", provider.embeddings)
    app.router.add_post("/v1/rerank", provider.rerank)
    provider.secrets = {"DASHSCOPE_API_KEY": "one", "RERANK_KEY": "two"}
    async with TestServer(app) as server:
        url = str(server.make_url("/v1"))
        provider.settings = {
            "embeddings": {"name": "dashscope:text-embedding-v4", "base_url": url},
            "reranker": {"name": "cohere:rerank", "base_url": url, "api_key_env": "RERANK_KEY"},
        }
        yield provider


@pytest.fixture
async def provider(company):
    async with running_provider(Provider()) as provider:
        company.write({".env": "".join(f"{k}={v}\n" for k, v in provider.secrets.items())})
        yield provider


async def test_a_new_model_embeds_everything_again_and_never_meets_the_old_vectors(
    company, provider
):
    async with open_knowledge(company.workspace(**provider.settings)) as knowledge:
        assert (await best(knowledge, "midday meal", judge=False)).source == "docs/canteen.txt"
        assert (await knowledge.reindex()).problems == []
        assert sum("ZEBRAFISH" in text for text in provider.seen) == 1
        assert len(await sources(knowledge, "canteen")) == 5
        assert "pool" in (await best(knowledge, "part-time staff")).text
    assert provider.keys == {"Bearer one", "Bearer two"}


async def test_quote_only_text_never_leaves_but_is_found(company, provider):
    collections = {"handbook": OPEN, "finance": {**RESTRICTED, "quote_only": True}}
    async with open_knowledge(company.workspace(collections, **provider.settings)) as knowledge:
        await knowledge.reindex()
        findings = await knowledge.search("revenue in the third quarter", collections)
        assert (await knowledge.state()).awaiting_vectors == 0
    assert findings.found
    assert findings.passages[0].source == "secret/results.md"
    assert any("canteen" in text for text in provider.seen)
    assert not any("ZEBRAFISH" in text for text in provider.seen)


async def test_an_outage_leaves_keyword_search_and_logs_no_text(company, provider, caplog):
    async with open_knowledge(company.workspace(**provider.settings)) as knowledge:
        await knowledge.reindex()
        provider.down = True
        company.write({"docs/gym.md": "The gym opens at six."})
        [problem] = (await knowledge.reindex()).problems
        assert "HTTP 401" in problem.reason
        assert (await best(knowledge, "gym")).source == "docs/gym.md"
        provider.down = False
        await knowledge.reindex()
        assert (await knowledge.state()).awaiting_vectors == 0
    assert "HTTP 401" in caplog.text
    assert "gym" not in caplog.text + problem.reason


async def test_a_missing_key_is_named(company, provider):
    company.write({".env": ""})
    with pytest.raises(SetupError, match=r"RERANK_KEY is needed for retrieval\.reranker"):
        async with open_knowledge(company.workspace(**provider.settings)):
            pass
