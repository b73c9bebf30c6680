"""Shows the asker a call, and runs it once at their click."""

from datetime import timedelta

from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.markdown.links import as_markdown
from bot.chat.cards import Button, Card, Quote
from bot.chat.events import Reaction
from bot.desk.arguments import arguments_of, too_long_to_check
from bot.desk.card_copies import CardCopies
from bot.desk.context import MessageContext, Resumption
from bot.desk.feature import Feature, Press, on_click, on_job
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.store.confirmations import Confirmation, expire_confirmations
from bot.store.database import Session
from bot.store.jobs import Job
from bot.store.requests import short_id
from bot.turns.hand_off import hand_off
from config.texts import CANCEL, actions, commands, helpdesk

SYNC = JobKind("sync confirmation", str)
CONFIRM, DISMISS = "confirm call", "cancel call"
LIFETIME = timedelta(hours=20)
"""Less than the day after which a paused run that no request holds is pruned."""


async def ask_to_confirm(
    services: Services, context: MessageContext, paused: PausedCall, fork: Fork, label: Label
) -> None:
    call = Confirmation(
        id=short_id("A"),
        fork=fork,
        asker=context.person.id,
        asker_name=context.person.name,
        message=context.message,
        direct=context.place.direct,
        language=context.language,
        label=label,
        tool=paused.tool,
        args=paused.args,
        state="waiting",
        created_at=services.now(),
    )
    chat = services.chats[context.place.platform]
    if too_long_to_check(paused.args) or not chat.fits(_card(call)):
        await context.say(actions.TOO_LARGE)
        return
    # After a crash the model may word the call anew, but a card may already show the first.
    earlier = await services.database.read(Confirmation.having, fork=fork)
    if not earlier:
        await services.agent.park(fork, paused)
        async with services.database.begin() as db:
            if not (earlier := await Confirmation.having(db, fork=fork)):
                db.add(call)
    [call] = earlier or [call]
    posted = await context.reply.send(card := _card(call))
    async with services.database.begin() as db:
        CardCopies(services, call.id).keep(db, card, posted)
        await _sync_later(services, db, call.id)


class Confirmations(Feature):
    async def tick(self) -> None:
        async with self.services.database.begin() as db:
            await expire_confirmations(db, self.services.now() - LIFETIME)
            for call in await Confirmation.having(db, cards_behind=True):
                await _sync_later(self.services, db, call.id)

    async def erase_question(self, db: Session, turn: str) -> None:
        for call in await Confirmation.containing(db, "fork", turn):
            call.args, call.message = {}, None
            call.state = "expired" if call.state == "waiting" else call.state
            await _sync_later(self.services, db, call.id)

    @on_click(CONFIRM, DISMISS)
    async def _press(self, press: Press) -> Reaction:
        services, person = self.services, press.person
        async with services.database.begin() as db:
            await expire_confirmations(db, services.now() - LIFETIME)
            if (call := await db.get(Confirmation, press.click.value)) is None:
                return Reaction(commands.OLD_BUTTON(press.language))
            if call.asker != person.id:
                return Reaction(helpdesk.NOT_ASKER(press.language))
            if call.state == "waiting" and (message := call.message):
                call.state, call.message = "cancelled", None
                if press.click.action == CONFIRM:
                    call.state = "confirmed"
                    resume = Resumption(call.fork, call.label, call.language)
                    await hand_off(services, db, message, call.fork.thread, resume)
                    db.add(services.audit_entry("confirmed", person, subject=call.tool))
                await _sync_later(services, db, call.id)
        return Reaction(card=_card(call))

    @on_job(SYNC)
    async def _sync(self, job: Job, id: str) -> None:
        services, copies = self.services, CardCopies(self.services, id)
        if (call := await services.database.get(Confirmation, id)) is None:
            return

        async def draw() -> Card:
            return _card(call)

        if call.state in ("cancelled", "expired"):
            await services.agent.checkpoints.forget(call.fork.thread)
        for copy in await copies.all():
            await copies.refresh(copy, draw)
        await copies.note_whether_behind(call)


async def _sync_later(services: Services, db: Session, id: str) -> None:
    await services.inbox.add(db, SYNC, id, lane=f"confirmation:{id}")


def _card(call: Confirmation) -> Card:
    language, waiting = call.language, call.state == "waiting"
    by_dm = call.state == "confirmed" and not call.direct
    lead = actions.BY_DM if by_dm else actions.LEADS[call.state]
    buttons = (
        Button(actions.CONFIRM(language), CONFIRM, call.id, "primary"),
        Button(CANCEL(language), DISMISS, call.id),
    )
    return Card(
        title=actions.TITLES[call.state](language),
        text=lead(language, name=as_markdown(call.asker_name)),
        quotes=(Quote(call.tool, arguments_of(call.args) or actions.NO_DETAILS(language)),),
        buttons=buttons if waiting else (),
        tone="attention" if waiting else "plain",
        private=call.direct,
        language=language,
    )
