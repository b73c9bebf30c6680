"""The `status` command."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select

from agent.tracing.trace import OK
from bot.chat.cards import Card, Field, Quote
from bot.desk.answer_card import clip
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature
from bot.store.turns import TOKENS_SPENT, CallRecord, TurnRecord
from config.language import Language
from config.texts import agent as texts
from knowledge.results import IndexState

DAYS = 7
LIST_LENGTH = 2500


class Status(Feature):
    def commands(self) -> Sequence[Command]:
        return (
            Command(texts.STATUS_USAGE, self._status, texts.STATUS_HELP, admin=True, private=True),
        )

    async def _status(self, context: MessageContext, _: str) -> None:
        language, since = context.language, self.services.now() - timedelta(days=DAYS)
        turns = select(
            func.count().filter(TurnRecord.is_question).label("questions"),
            func.count(TurnRecord.person.distinct()).label("people"),
            func.count().filter(TurnRecord.outcome == "failed").label("failed"),
        ).where(TurnRecord.at >= since)
        calls = (
            select(
                CallRecord.kind,
                CallRecord.name,
                func.count(),
                func.count().filter(CallRecord.outcome == OK),
                func.avg(CallRecord.ms),
            )
            .where(CallRecord.at >= since)
            .group_by(CallRecord.kind, CallRecord.name)
            .order_by(func.count().desc())
        )
        async with self.services.database() as db:
            totals = (await db.execute(turns)).mappings().one()
            tokens = (await db.execute(TOKENS_SPENT.where(CallRecord.at >= since))).one()
            rows = (await db.execute(calls)).all()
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
        card = Card(
            title=texts.STATUS(language),
            fields=(
                Field(texts.QUESTIONS(language), texts.QUESTION_TOTALS(language, **totals)),
                Field(texts.TOKENS(language), spent),
                Field(texts.INDEX(language), _describe(index, language)),
            ),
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
