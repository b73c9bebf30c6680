"""The knowledge base, as the agent and the desk use it."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from config.workspace import Workspace
from knowledge.curation import Curation
from knowledge.inventory import Disagreement, ListedDocument
from knowledge.passages.excerpts import Excerpt
from knowledge.permissions.authority import Employee
from knowledge.results import Findings, IndexState, Passage, Progress, Reindexed


class KnowledgeBase(Protocol):
    async def search(
        self,
        question: str,
        collections: Collection[str],
        *,
        history: Sequence[str] = (),
        limit: int | None = None,
        judge: bool = True,
        reader: Employee | None = None,
    ) -> Findings:
        """Search these collections and no others, for `limit` passages or else `search_bytes`.

        `history` is the conversation so far, oldest first: question, answer, question, answer.
        To `judge` is to wait for the reranker, which makes the first few places and `found` more
        reliable. A model that reads all the passages does not need that.

        With `access: source`, only what every employee may read is used. Name a `reader` where
        nobody else will see the result, and what they may read is used too. It is `limited`.
        """

    async def document(
        self, source: str, collections: Collection[str], reader: Employee | None = None
    ) -> list[Passage]:
        """All of an indexed document in order, one passage for each `block`, so tables are whole.

        Nothing unless a search of these collections could find it.
        """

    async def readable(
        self,
        collections: Collection[str],
        reader: Employee | None = None,
        *,
        among: Collection[str] | None = None,
        ask_services: bool = False,
    ) -> dict[str, str]:
        """The collection of each document that such a search could use, by source.

        To `ask_services` for their veto takes a call for each limited document.
        """

    def expect(self, question: str, collections: Collection[str], *, judge: bool = True) -> None:
        """This search is likely to be asked for in a moment, and may begin now."""

    async def reindex(
        self, on_progress: Callable[[Progress], None] | None = None, *, remote: bool = True
    ) -> Reindexed:
        """Bring the index up to date; without `remote`, only its folders. Joins any run."""

    async def follow(self, url: str) -> None:
        """A service says that this document has changed or gone: read just that one again."""

    async def follow_missed(self, listening_since: float) -> None:
        """No such word was missed since then: start on what was last read before, and return."""

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Unit vectors, for comparing short texts by meaning."""

    async def rate(self, question: str, texts: Sequence[str]) -> list[float]:
        """The reranker's log-odds that each text answers the question, or `SetupError`.

        A provider may see the texts, so none may come from a `quote_only` collection.
        """

    async def read(self, name: str, content: bytes) -> Excerpt:
        """Read a file without indexing it, or raise `Unreadable`."""

    async def state(self) -> IndexState: ...

    async def check(self, *, thorough: bool) -> None:
        """Raise `SetupError` unless it can be searched. Damage that is found starts a rebuild.

        `thorough` reads all of its files.
        """

    async def indexed(self) -> dict[str, str]:
        """The collection of each document in the index, by source. None is `limited`."""

    async def inventory(self, collections: Collection[str]) -> list[ListedDocument]:
        """What the index has there for every employee. Ask `readable` before naming any."""

    async def disagreements(self, collections: Collection[str]) -> list[Disagreement]:
        """Among the `inventory`. Reads every passage."""

    def curate(self, curation: Curation) -> None:
        """For this process's searches from now on, whichever process owns the index."""

    async def use(self, workspace: Workspace) -> None:
        """Follow changed settings. Access changes at once, without waiting for a reindex."""
