"""An answer as people watch it being written."""

from collections.abc import Awaitable, Callable

from agent.answering.answer import Answer, without_reasoning
from agent.markdown.links import vet_links
from agent.turn import Turn
from bot.chat.cards import Card
from config.texts import answers

LONGEST_LIVE = 12_000
"""Each update vets the text anew, so the rest of a longer answer comes with its final card."""


class AnswerInProgress:
    streamed = True

    def __init__(self, turn: Turn, may_show: Callable[[Turn], Awaitable[bool]]) -> None:
        self.changed = turn.state.draft.changed
        self._turn, self._may_show = turn, may_show
        self._restarts = 0
        self._abandoned = ""
        self._shown = ""

    async def may_be_shown(self) -> bool:
        return await self._may_show(self._turn)

    def card(self) -> Card:
        turn = self._turn
        briefing = turn.reports.briefing if turn.reports else None
        written = "" if briefing and not briefing.takes_advice else turn.state.draft.text
        text = Answer.so_far(without_reasoning(written)[:LONGEST_LIVE], turn.evidence).text
        # The first word was shown at once, and has turned out to begin an address.
        mistaken = self._shown.isalpha() and text and not text.startswith(self._shown)
        if turn.state.draft.restarts != self._restarts or (mistaken and not self._abandoned):
            # A stream cannot take words back, so those that no longer hold stay until the end.
            self._restarts, self._abandoned = turn.state.draft.restarts, self._shown
        if self._abandoned:
            text = vet_links(f"{self._abandoned}\n\n{text}", turn.evidence.urls).rstrip()
        if text.startswith(self._shown):
            self._shown = text
        waiting = "" if self._shown else answers.SEARCHING(turn.language)
        return Card(
            text=self._shown,
            note=turn.state.draft.activity or waiting,
            private=turn.state.label.sensitive or turn.state.permit is not None,
            language=turn.language,
        )
