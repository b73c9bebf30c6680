"""The buttons and forms on a request's cards."""

from collections.abc import Callable
from dataclasses import replace

from bot.chat.cards import Checkbox, Form, text_card
from bot.chat.events import Reaction
from bot.desk.card_copies import CardCopies
from bot.desk.feature import Feature, Press, Refusal, on_click
from bot.desk.languages import language_for
from bot.features.approvals.cards import approver_card, status_card
from bot.features.approvals.choices import choices_of
from bot.features.approvals.decisions import Decision, look_up, record_refusal
from bot.features.approvals.forms import edit_form, reason_form, reject_form
from bot.store.card_copies import CardCopy
from bot.store.requests import Request
from config.language import Language
from config.texts import approvals

ASKERS_ACTIONS = ("withdraw", "reason", "reasoned")
APPROVERS_ACTIONS = (
    "approve",
    "grant",
    "edit",
    "edited",
    "reject",
    "rejected",
    "revoke",
    "confirm",
)


FORMS: dict[str, Callable[[Request, Language], Form]] = {
    "edit": lambda request, language: edit_form(request, choices_of(request), language),
    "reject": reject_form,
}
SUBMITTED_FROM = {"edited": "edit", "rejected": "reject"}


class ApprovalButtons(Feature):
    @on_click(*ASKERS_ACTIONS, *APPROVERS_ACTIONS, "back")
    async def _press(self, press: Press) -> Reaction:
        services, decision, toast = self.services, None, ""
        try:
            decision = await look_up(services, press.person, press.click.value)
            copy = await self._clicked_copy(press, decision)
            language = await language_for(services, press.person, decision.request.language)
            form = await self._act(replace(press, language=language), decision, copy)
        except Refusal as refusal:
            await record_refusal(services, press.person, decision, refusal)
            toast, opener = refusal.words(press.language), SUBMITTED_FROM.get(press.click.action)
            if not (decision and opener and refusal.why is approvals.CHANGED_MEANWHILE):
                return Reaction(toast)  # A card would change for everyone who sees it.
            # The form is shown again as the request now stands, with what was entered.
            form = FORMS[opener](decision.request, language).refilled(press.click.inputs)
        if copy.holder is None:
            return Reaction(card=replace(status_card(services, decision.request), form=form))
        if decision.request.state == "pending":
            # These passages could land on the card just after someone else's decision cleared it.
            async with services.database.begin() as db:
                await CardCopies(services, copy.subject).note_reaction(db, copy)
                decision.request = await db.get_one(Request, decision.request.id)
        card = approver_card(services, decision.request, language)
        if form and any(isinstance(field, Checkbox) for field in form.inputs):
            card = replace(card, quotes=())  # The boxes show that text, and more.
        return Reaction(toast, replace(card, form=form))

    async def _act(self, press: Press, decision: Decision, copy: CardCopy) -> Form | None:
        inputs = press.click.inputs
        match press.click.action:
            case "approve" | "grant" as action:
                await decision.approve(grant=action == "grant")
            case "edit" | "reject" as action:
                await decision.check(action)
                return FORMS[action](decision.request, press.language)
            case "edited":
                await decision.edit(inputs)
            case "rejected":
                await decision.reject(str(inputs.get("reason", "")))
            case "revoke":
                await decision.revoke()
            case "confirm":
                await decision.confirm()
            case "withdraw":
                await decision.withdraw()
            case "reason":
                decision.check_asker()
                return reason_form(decision.request)
            case "reasoned":
                await decision.give_reason(str(inputs.get("reason", "")))
            case "back" if copy.holder:
                await decision.check_approver()
        return None

    async def _clicked_copy(self, press: Press, decision: Decision) -> CardCopy:
        """The card must be one that we sent, and an approver's card must be the clicker's own."""
        copy = await CardCopies(self.services, decision.request.id).clicked(press.click.on)
        if copy is None:
            raise Refusal(approvals.NOT_ORIGINAL)
        action = press.click.action
        if (copy.holder or action in APPROVERS_ACTIONS) and copy.holder != press.person.id:
            await decision.check_approver()
            raise Refusal(approvals.NOT_ORIGINAL)
        return copy

    @on_click("test")
    async def _test(self, press: Press) -> Reaction:
        return Reaction(card=text_card(approvals.TEST_WORKED, press.language, "good"))
