"""How a saved answer looks to its author."""

from bot.chat.cards import LONGEST_LONG_INPUT, Button, Card, Field, Form, Quote, TextInput
from bot.store.learning import SavedAnswer
from config.language import Language
from config.texts import CANCEL, approvals, colleague


def saved_card(saved: SavedAnswer, language: Language, *, in_review: bool = False) -> Card:
    value = f"{saved.id}.{saved.revision}"
    buttons = []
    if saved.question and (saved.state == "draft" or in_review):
        label = colleague.STILL_RIGHT if in_review else colleague.SAVE
        buttons.append(Button(label(language), "save answer", value, "primary"))
    if len(saved.text) <= LONGEST_LONG_INPUT:
        buttons.append(Button(approvals.EDIT(language), "edit answer", value))
    label = colleague.DISCARD if saved.state == "draft" else colleague.RETRACT
    buttons.append(Button(label(language), "retract answer", value, "danger"))
    lead = colleague.REVIEW if in_review else colleague.SAVED_LEADS[saved.state]
    question = saved.question or colleague.WORD_IT(language)
    return Card(
        title=colleague.SAVED_TITLES[saved.state](language),
        fields=(Field(approvals.QUESTION(language), question),),
        text=lead(language, collection=saved.collection),
        quotes=(Quote(colleague.ANSWER(language), saved.text),),
        note=colleague.BYLINE(language, name=saved.author_name, date=saved.written_at.date()),
        buttons=() if saved.state == "retracted" else tuple(buttons),
        tone="good" if saved.state == "saved" and not in_review else "plain",
        language=language,
    )


def edit_form(saved: SavedAnswer, language: Language) -> Form:
    value = f"{saved.id}.{saved.revision}"
    inputs = (
        TextInput("question", approvals.QUESTION(language), saved.question, required=True),
        TextInput("text", colleague.ANSWER(language), saved.text, required=True, long=True),
        TextInput("collection", colleague.COLLECTION(language), saved.collection, required=True),
    )
    label = approvals.PREVIEW if saved.state == "draft" else colleague.SAVE
    submit = Button(label(language), "answer edited", value, "primary")
    return Form(
        approvals.EDIT(language), inputs, submit, Button(CANCEL(language), "show answer", value)
    )
