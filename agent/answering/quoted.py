"""What the quoting model tells the desk about its reply."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self
from uuid import uuid4

from langchain_core.messages import AnyMessage


@dataclass(frozen=True)
class Offer:
    """A request that the asker may want to make. It is kept, and erased, with its conversation."""

    collection: str
    question: str
    id: str = field(default_factory=lambda: uuid4().hex)

    @property
    def metadata(self) -> dict[str, Any]:
        return {"offer": asdict(self)}

    @classmethod
    def among(cls, messages: Sequence[AnyMessage], id: str) -> Self | None:
        made = (message.response_metadata.get("offer", {}) for message in messages)
        return next((cls(**offer) for offer in made if offer.get("id") == id), None)


@dataclass(frozen=True)
class Quoted:
    kind: Literal["answer", "guess", "remark"]
    """A guess says that it may be no answer. A remark, as to "ok", is not meant as one."""
    offer: Offer | None = None
