"""Tells a command from a question, and from a slip in typing one."""

import re
import unicodedata
from collections.abc import Awaitable, Callable, Collection
from typing import NamedTuple

from agent.phrases.typos import is_typo_for
from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command
from bot.desk.services import Services
from config.language import Language
from config.texts import Text, commands

# Chinese needs no space after the word.
_FIRST_WORD = re.compile(r"^([/／]?[\u4e00-\u9fff]+[。！？]?|\S*)\s*(.*)", re.DOTALL)
_FILLER = re.compile(
    r"(?:\b(?:me|it|this|that|all|now|please|pls)\b|我|这个|全部|一下|吧|[\W_])*+", re.IGNORECASE
)


class TypedCommand(NamedTuple):
    command: Command
    arguments: str
    correct: bool
    """If not, its writer needs the usage."""


class Commands(dict[Command, Callable[[MessageContext, str], Awaitable[None]]]):
    """Each with the method that obeys it."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def parse(self, text: str) -> TypedCommand | None:
        """A whole message, or anything behind a slash. "report a lost badge" is neither."""
        word, rest, slashed = _words(text)
        by_word = {usage.split()[0]: c for c in self for usage in (c.usage.en, c.usage.zh)}
        for known, arguments, spelt in _readings(by_word, word, rest):
            command = by_word[known]
            if command.takes(self._services, arguments):
                return TypedCommand(command, arguments, spelt)
            if slashed or is_filler(arguments) or command.nearly_takes(self._services, arguments):
                return TypedCommand(command, arguments, correct=False)
        return None


def _readings(words: Collection[str], word: str, rest: str) -> list[tuple[str, str, bool]]:
    """Each command word that may be meant, its arguments, and whether it is spelt right."""
    if word in words:
        return [(word, rest, True)]
    if word.isascii():
        return [(known, rest, False) for known in words if is_typo_for(word, known)]
    starts = (known for known in words if word.startswith(known))
    return [(known, f"{word.removeprefix(known)} {rest}".strip(), True) for known in starts]


def is_command(text: str, usage: Text) -> bool:
    """Whether the text is just this command, which takes no arguments."""
    word, rest, _ = _words(text)
    return word in (usage.en, usage.zh) and not rest


def usage_card(command: Command, language: Language) -> Card:
    usage = commands.USAGE(language, usage=command.usage(language))
    return Card(text=f"{usage} – {(command.hint or command.help)(language)}", language=language)


def is_filler(text: str) -> bool:
    """Whether it names no subject, as what follows the word in "unsubscribe me"."""
    return bool(_FILLER.fullmatch(text))


def _words(text: str) -> tuple[str, str, bool]:
    """The first word, the rest, and whether a slash comes first."""
    [(first, rest)] = _FIRST_WORD.findall(text.strip())
    word = unicodedata.normalize("NFKC", first).lower()
    return re.sub(r"^/|[.!?。]$", "", word), rest, word.startswith("/")
