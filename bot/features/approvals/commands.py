"""The typed commands: making a request, listing requests, and deciding without buttons."""

import re
from collections.abc import Awaitable, Callable, Sequence

from agent.clearance import Label
from agent.markdown.links import as_markdown
from agent.phrases.typos import is_typo_for
from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Refusal
from bot.features.approvals.approvers import may_decide
from bot.features.approvals.cards import approver_card, status_card
from bot.features.approvals.changes import keep_copy
from bot.features.approvals.decisions import Decision, look_up, record_refusal
from bot.features.approvals.referrals import refer, restricted_search
from bot.features.approvals.release import send_to_asker
from bot.store.requests import Request, open_or_granted
from config.texts import Text, approvals, commands

MOST_LISTED = 10
_REFERENCE = re.compile(
    r"(R-[A-Z\d]{8}(?:\.\d+)?)(?![A-Z\d])[\s.,:!。，：！]*(.*)", re.IGNORECASE | re.DOTALL
)
_NEARLY_A_REFERENCE = re.compile(r"(?i:(?:request )?R-[A-Z\d]|request$|#?\d+$)|[A-Z\d]{8}$|申请$")


class ApprovalCommands(Feature):
    def commands(self) -> Sequence[Command]:
        return (
            Command(
                approvals.REQUEST_USAGE,
                self._request,
                approvals.REQUEST_HELP,
                takes=self._is_request,
                nearly_takes=self._names_a_collection,
            ),
            Command(approvals.LIST_USAGE, self._list, approvals.LIST_HELP, private=True),
            self._deciding(approvals.APPROVE_USAGE, lambda decision, _: decision.approve()),
            self._deciding(approvals.REJECT_USAGE, Decision.reject, with_words=True),
            self._deciding(approvals.REASON_USAGE, Decision.give_reason, with_words=True),
            self._deciding(approvals.WITHDRAW_USAGE, lambda decision, _: decision.withdraw()),
            self._deciding(approvals.CONFIRM_USAGE, lambda decision, _: decision.confirm()),
            self._deciding(approvals.REVOKE_USAGE, lambda decision, _: decision.revoke()),
        )

    @property
    def _restricted(self) -> list[str]:
        return [name for name, c in self.services.settings.collections.items() if c.restricted]

    def _collection(self, rest: str) -> str:
        """The one that the first word names, if any."""
        return next((name for name in self._restricted if name.lower() == _first_word(rest)), "")

    def _is_request(self, rest: str) -> bool:
        return len(rest.split()) > 1 and bool(self._collection(rest))

    def _names_a_collection(self, rest: str) -> bool:
        word, names = _first_word(rest), map(str.lower, self._restricted)
        return any(word == name or is_typo_for(word, name) for name in names)

    async def _request(self, context: MessageContext, rest: str) -> None:
        collection, question = self._collection(rest), rest.split(maxsplit=1)[1]
        if collection not in context.clearance.requestable | context.clearance.restricted:
            raise Refusal(approvals.NOT_REQUESTABLE)
        call = restricted_search(collection, question)
        await refer(self.services, context.about(question), [call], Label())

    async def _list(self, context: MessageContext, _: str) -> None:
        services, person = self.services, context.person
        async with services.database.begin() as db:
            requests = await open_or_granted(db, services.now())
            approved = await Request.having(db, state="approved", asker_key=person.key)
            for request in (again := [r for r in approved if r.passages is not None]):
                await send_to_asker(services, db, request, once=f"{request.id}:{context.job.id}")
        listed = [r for r in requests if person.is_asker_of(r) or await self._awaits(context, r)]
        if not listed:
            await context.say(approvals.SENDING_AGAIN if again else approvals.NONE_WAITING)
        for request in listed[:MOST_LISTED]:
            if person.is_asker_of(request):
                card, approver = status_card(services, request), None
            else:
                card, approver = approver_card(services, request, context.language), person.id
            await keep_copy(services, request, card, await context.reply.send(card), approver)
        if len(listed) > MOST_LISTED:
            await context.say(approvals.MORE_WAITING, count=len(listed) - MOST_LISTED)

    async def _awaits(self, context: MessageContext, request: Request) -> bool:
        searched = request.passages is not None or not request.collection
        ready = searched if request.state == "pending" else request.state != "needs_reason"
        return ready and await may_decide(self.services, context.person, request)

    def _deciding(
        self, usage: Text, act: Callable[[Decision, str], Awaitable[None]], with_words: bool = False
    ) -> Command:
        async def run(context: MessageContext, rest: str) -> None:
            [(reference, words)] = _REFERENCE.findall(rest)
            if words and not with_words:
                # "Approve, but only if…" is no approval.
                raise Refusal(commands.USAGE, usage=usage(context.language))
            decision = None
            try:
                decision = await look_up(self.services, context.person, reference)
                await act(decision, words)
            except Refusal as refusal:
                await record_refusal(self.services, context.person, decision, refusal)
                why = as_markdown(refusal.words(context.language))
                await context.reply.send(Card(text=why, language=context.language))
            else:
                await context.say(approvals.DONE)

        return Command(
            usage,
            run,
            approvals.DECIDING_HELP[usage],
            listed=False,
            takes=lambda rest: bool(_REFERENCE.fullmatch(rest)),
            nearly_takes=lambda rest: bool(_NEARLY_A_REFERENCE.match(rest)),
            hint=commands.WHICH_REQUEST,
            private=True,
        )


def _first_word(text: str) -> str:
    return text.split()[0].rstrip(":：,，").lower()
