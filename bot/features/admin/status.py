"""The `status` command."""

from datetime import timedelta

from bot.chat.cards import Card, Quote, clip, fields_of
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, on_command
from bot.store.gaps import count_unanswered
from bot.store.turns import call_totals, tokens_spent, turn_totals
from config.language import Language
from config.texts import commands as texts
from knowledge.results import IndexState

DAYS = 7
LIST_LENGTH = 2500


class Status(Feature):
    @on_command(Command(texts.STATUS_USAGE, texts.STATUS_HELP, admin=True, private=True))
    async def _status(self, context: MessageContext, _: str) -> None:
        language, since = context.language, self.services.now() - timedelta(days=DAYS)
        async with self.services.database() as db:
            totals, tokens = await turn_totals(db, since), await tokens_spent(db, since)
            rows, unanswered = await call_totals(db, since), await count_unanswered(db, since)
        index = await self.services.knowledge.state()

        lists: dict[str, list[str]] = {}
        for kind, name, count, succeeded, ms in rows:
            line = texts.CALL_TOTALS(
                language, name=name, count=count, rate=succeeded / count, seconds=ms / 1000
            )
            lists.setdefault(texts.CALLS[kind](language), []).append(line)
        lists[texts.COLLECTIONS(language)] = [
            f"{name}: {index.documents.get(name, 0):,}"
            for name in self.services.settings.collections
        ]
        spent = texts.TOKEN_TOTALS(language, input=tokens[0], output=tokens[1], cached=tokens[2])
        facts = {
            texts.QUESTIONS: texts.QUESTION_TOTALS(language, **totals, unanswered=unanswered),
            texts.TOKENS: spent,
            texts.INDEX: _describe(index, language),
        }
        card = Card(
            title=texts.STATUS(language),
            fields=fields_of(facts, language),
            quotes=tuple(Quote(h, clip("\n".join(rows), LIST_LENGTH)) for h, rows in lists.items()),
            note=texts.STATUS_PERIOD(language, days=DAYS),
            language=language,
        )
        await context.reply.send(card)


def _describe(index: IndexState, language: Language) -> str:
    documents = sum(index.documents.values())
    parts = [texts.INDEX_TOTALS(language, documents=documents, passages=index.passages)]
    if not index.built:
        parts.append(texts.INDEX_UNBUILT(language))
    if index.awaiting_vectors:
        parts.append(texts.INDEX_BEHIND(language, count=index.awaiting_vectors))
    return " · ".join(parts)
