"""Turns an expert's reply into the preview of a saved answer."""

from bot.chat.cards import one_line
from bot.desk.feature import Refusal
from bot.desk.notices import notify_now
from bot.desk.services import Services
from bot.features.helpdesk.cards import View, last_reply
from bot.features.learning.authors import writable_collections
from bot.features.learning.gaps.board import GapBoard
from bot.features.learning.saved.answers import SavedAnswers
from bot.features.learning.saved.cards import saved_card
from config.texts import helpdesk


async def offer_to_save(services: Services, view: View) -> None:
    escalation, expert, reply = view.escalation, view.expert, last_reply(view)
    if not (expert and reply and escalation.topic in await writable_collections(services, expert)):
        raise Refusal(helpdesk.NOT_EXPERT)
    # The asker shared their words with the experts, not with the company.
    question = one_line(escalation.question) if escalation.public else ""
    if gap := await GapBoard(services, expert).assigned_as(escalation.id):
        question = gap.public_question
    answers = SavedAnswers(services, expert)
    draft = await answers.draft(escalation.topic, question, reply.text, gap.id if gap else None)
    await notify_now(services, expert.dm, saved_card(draft, view.language), once=draft.id)
