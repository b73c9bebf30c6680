"""The typed commands: making a request, listing requests, and deciding without buttons."""

import re
from collections.abc import Awaitable, Callable

from agent.clearance import Label
from agent.markdown.links import as_markdown
from agent.phrases.typos import is_typo_for
from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Refusal, on_command
from bot.desk.services import Services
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


def _restricted(services: Services) -> dict[str, str]:
    """The collections, by their names in lower case."""
    return {name.lower(): name for name, c in services.settings.collections.items() if c.restricted}


def _is_request(services: Services, rest: str) -> bool:
    return len(rest.split()) > 1 and _first_word(rest) in _restricted(services)


def _names_a_collection(services: Services, rest: str) -> bool:
    word = _first_word(rest)
    return any(word == name or is_typo_for(word, name) for name in _restricted(services))


def _deciding(
    usage: Text, act: Callable[[Decision, str], Awaitable[None]], with_words: bool = False
) -> Callable[[Feature, MessageContext, str], Awaitable[None]]:
    """The method for a command that acts on one request."""
    command = Command(
        usage,
        approvals.DECIDING_HELP[usage],
        listed=False,
        takes=lambda _, rest: bool(_REFERENCE.fullmatch(rest)),
        nearly_takes=lambda _, rest: bool(_NEARLY_A_REFERENCE.match(rest)),
        hint=commands.WHICH_REQUEST,
        private=True,
    )

    @on_command(command)
    async def run(self: Feature, context: MessageContext, rest: str) -> None:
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

    return run


class ApprovalCommands(Feature):
    @on_command(
        Command(
            approvals.REQUEST_USAGE,
            approvals.REQUEST_HELP,
            takes=_is_request,
            nearly_takes=_names_a_collection,
        )
    )
    async def _request(self, context: MessageContext, rest: str) -> None:
        collection = _restricted(self.services).get(_first_word(rest), "")
        question = rest.split(maxsplit=1)[1]
        if collection not in context.clearance.requestable | context.clearance.restricted:
            raise Refusal(approvals.NOT_REQUESTABLE)
        call = restricted_search(collection, question)
        await refer(self.services, context.about(question), [call], Label())

    @on_command(Command(approvals.LIST_USAGE, approvals.LIST_HELP, private=True))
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

    _approve = _deciding(approvals.APPROVE_USAGE, lambda decision, _: decision.approve())
    _reject = _deciding(approvals.REJECT_USAGE, Decision.reject, with_words=True)
    _reason = _deciding(approvals.REASON_USAGE, Decision.give_reason, with_words=True)
    _withdraw = _deciding(approvals.WITHDRAW_USAGE, lambda decision, _: decision.withdraw())
    _confirm = _deciding(approvals.CONFIRM_USAGE, lambda decision, _: decision.confirm())
    _revoke = _deciding(approvals.REVOKE_USAGE, lambda decision, _: decision.revoke())


def _first_word(text: str) -> str:
    return text.split()[0].rstrip(":：,，").lower()
