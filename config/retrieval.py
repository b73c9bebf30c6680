"""Settings of the index and of search."""

from typing import Any

from pydantic import Field, model_validator

from config.base import Address, Group

LOCAL_EMBEDDER = "ibm-granite/granite-embedding-97m-multilingual-r2"
LOCAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class SearchModel(Group):
    name: str = Field(min_length=1)
    """A hub id or a folder, to run on this machine; or `provider:model`."""
    base_url: Address | None = None
    """A hosted model's address."""
    api_key_env: str | None = None
    """The variable that holds its key."""
    proxy: Address | None = None
    """An HTTP proxy for it."""
    timeout: float = Field(default=20, gt=0)
    """Seconds for one call to it."""

    @property
    def hosted(self) -> bool:
        return ":" in self.name

    @model_validator(mode="before")
    @classmethod
    def _a_name_alone_will_do(cls, written: Any) -> Any:
        return {"name": written} if isinstance(written, str) else written

    @model_validator(mode="after")
    def _only_providers_have_addresses(self) -> "SearchModel":
        if not self.hosted and (keys := sorted(self.model_fields_set - {"name"})):
            raise ValueError(
                f"{', '.join(keys)} has no effect on a model that runs on this machine; "
                "remove it, or write the name as provider:model"
            )
        return self


class RetrievalSettings(Group):
    passage_size: int = Field(default=900, ge=100, le=4000)
    """In bytes of UTF-8, so that a passage says about as much in Chinese as in English."""
    search_bytes: int = Field(default=20_000, ge=1000, le=100_000)
    """What the passages of one search may take, with their captions."""
    passage_count: int | None = Field(default=None, ge=1, le=100)
    """If set, a search gives no more passages than this, although more would fit."""
    embeddings: SearchModel = SearchModel(name=LOCAL_EMBEDDER)
    """The model that finds passages by meaning. A name alone will do."""
    reranker: SearchModel = SearchModel(name=LOCAL_RERANKER)
    """The model that judges them."""
    min_relevance: float = Field(default=0.5, ge=0, le=1)
    """What the best passage must score for `found`."""
    watch: bool = True
    """While serving, watch the folders and refresh the other sources."""
    read_seconds: float = Field(default=300, gt=0)
    """The time that reading one file or attachment may take."""
    read_megabytes: int = Field(default=2048, ge=100)
    """The memory that it may take."""

    @model_validator(mode="before")
    @classmethod
    def _hurry_has_gone(cls, written: Any) -> Any:
        """Released settings may name it. Search now always does what `hurry: false` asked for."""
        if isinstance(written, dict):
            return {key: value for key, value in written.items() if key != "hurry"}
        return written
