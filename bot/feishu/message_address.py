"""What a `Posted` holds on Feishu."""

from dataclasses import dataclass
from typing import Self

from bot.chat.events import Posted

RICH_TEXT = "post"


@dataclass(frozen=True)
class MessageAddress:
    """A message's id and kind, which together say how to change it, also after a restart."""

    message: str
    entity: str = ""
    """Empty for an ordinary card, `RICH_TEXT` for no card, or `card_id@time` for CardKit."""

    @classmethod
    def of(cls, posted: Posted) -> Self:
        message, _, entity = posted.id.partition(":")
        return cls(message, entity)

    @classmethod
    def cardkit(cls, message: str, card_id: str, sent_ms: int) -> Self:
        return cls(message, f"{card_id}@{sent_ms}")

    @property
    def posted(self) -> Posted:
        return Posted("feishu", f"{self.message}:{self.entity}" if self.entity else self.message)

    @property
    def card_id(self) -> str:
        return self.entity.partition("@")[0]

    @property
    def sent_ms(self) -> int:
        return int(self.entity.partition("@")[2])
