"""Turns an expert's reply into the preview of a saved answer."""

from bot.desk.notices import notify
from bot.desk.refusal import Refusal
from bot.desk.services import Services
from bot.features.helpdesk.cards import View, last_reply
from bot.features.learning.drafts import draft_answer, writable_collections
from bot.features.learning.saved_cards import saved_card
from config.texts import helpdesk


async def offer_to_save(services: Services, view: View) -> None:
    escalation, expert, reply = view.escalation, view.expert, last_reply(view)
    if not (expert and reply and escalation.topic in await writable_collections(services, expert)):
        raise Refusal(helpdesk.NOT_EXPERT)
    # The asker shared their words with the experts, not with the company.
    question = " ".join(escalation.question.split()) if escalation.public else ""
    draft = await draft_answer(services, expert, escalation.topic, question, reply.text)
    async with services.database.begin() as db:
        await notify(services, db, expert.dm, saved_card(draft, view.language), once=draft.id)
