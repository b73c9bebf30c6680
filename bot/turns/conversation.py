"""Loads a conversation for a turn, and saves it once the reply is delivered."""

from datetime import timedelta

from bot.chat.events import Message
from bot.desk.access import may_draw_on
from bot.desk.context import MessageContext
from bot.desk.moved_documents import layout_of, still_in_place
from bot.desk.services import Services
from bot.store.conversations import Conversation
from bot.turns.revisions import holds_outdated_words

DM_IDLE = timedelta(hours=12)


async def load_conversation(
    services: Services, context: MessageContext
) -> tuple[Conversation, bool]:
    """The conversation as its last delivered turn left it, and whether a lost right ended it."""
    conversation = await services.database.get(Conversation, context.place.conversation)
    if conversation is None:
        conversation = Conversation(id=context.place.conversation, active_at=services.now())
        conversation.start_afresh()
    idle = context.place.direct and services.now() - conversation.active_at > DM_IDLE
    if idle or await holds_outdated_words(services, context, conversation):
        conversation.start_afresh()
    lost = not await may_draw_on(services, context.clearance, conversation.label)
    if conversation.documents and conversation.layout != layout_of(services.settings):
        lost = lost or not await still_in_place(services.workspace, conversation.documents)
    conversation.layout = layout_of(services.settings)
    if lost:
        conversation.start_afresh()
    await services.agent.checkpoints.rewind(conversation.id, conversation.checkpoint)
    return conversation, lost


async def save_conversation(
    services: Services, context: MessageContext, conversation: Conversation
) -> None:
    """Ends the job in the same transaction, so that a crash cannot make the turn count twice."""
    checkpoints = services.agent.checkpoints
    conversation.checkpoint = await checkpoints.latest(conversation.id)
    conversation.active_at, conversation.heard_until = services.now(), context.message.sent_at
    conversation.people = tuple(dict.fromkeys([*conversation.people, context.person.id]))
    conversation.turns = (*conversation.turns, context.job.id)
    async with services.database.begin_shared(context.job.lane) as db:
        db.add(conversation)
        for feature in services.features:
            await feature.finish_turn(db, context)
        await services.inbox.finish(db, context.job)
    context.job.finished_at = services.now()
    await checkpoints.keep_only(conversation.id, conversation.checkpoint)


async def note_starter(services: Services, message: Message) -> None:
    """Someone who opened a thread with us needs no mention in it, even before its first turn."""
    if message.addressed and message.starts_thread and not message.place.direct:
        conversation = Conversation(id=message.place.conversation, active_at=services.now())
        conversation.start_afresh()
        conversation.people = (message.sender_id,)
        async with services.database.begin() as db:
            if await db.get(Conversation, conversation.id) is None:
                db.add(conversation)
