"""Puts together the reply to a question: an answer, the closest places, or an offer."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from agent.answering.quoted import Offer, Quoted
from agent.markdown.links import as_markdown
from agent.quoting.certainty import closest, is_sure, runner_up
from agent.quoting.places import Place, places_for
from agent.quoting.quotations import PLACE_BYTES, answer_from, glimpse_of, guesses_from
from agent.quoting.topics import restricted_collection_for
from agent.turn import Turn
from config.collections import Collection
from config.texts import answers
from knowledge.search.query import LONGEST_QUESTION

LIKELY = -2
"""Below this, no place is shown beside an offer."""
CLOSE_TWIN = 2
"""An older twin that is rated further below the answer does not speak of the same thing."""

_GOES_ON = re.compile(r"^(?:and|(?:what|how) about)\b|^那|呢\W*$", re.IGNORECASE)
"""An approver needs the question before such a one."""


async def reply_to(
    turn: Turn, asked_before: str, collections: Mapping[str, Collection]
) -> tuple[str, Quoted]:
    asked, language = turn.query or turn.question, turn.language
    question = turn.evidence.understood or asked[:LONGEST_QUESTION]
    current, outdated = _current_and_outdated(await places_for(question, asked_before, turn), turn)
    places = closest(current)
    sure = bool(places) and is_sure(question, current)
    collection = None
    if _GOES_ON.search(asked):
        asked = f"{asked_before} {asked}".strip()
    if not (sure and places[0].origin != "documents"):
        answered = [places[0].leading.alone] if sure else []
        collection = await restricted_collection_for(asked, turn, collections, answered)

    if collection:
        likely = [place for place in places if place.match + place.rating >= LIKELY][:1]
        parts = [answers.MAY_BE_RESTRICTED(language, collection=collection)]
        parts += [answers.MEANWHILE(language), *guesses_from(likely, turn)] * bool(likely)
        return "\n\n".join(parts), Quoted("guess", Offer(collection, asked))
    if not places:
        nothing = answers.NOT_IN_FILES if turn.attached else answers.NOT_IN_DOCUMENTS
        return nothing(language), Quoted("guess")
    best = places[0]
    twins = [twin for twin in outdated if _is_replaced_by(best, twin, turn)][:1]
    if sure:
        parts = [_introduction(best, turn), answer_from(best, turn)]
        parts += [glimpse_of(twin, turn) for twin in twins]
        if second := runner_up(question, places):
            parts += [answers.SEE_ALSO(language), answer_from(second, turn, PLACE_BYTES)]
    else:
        lead = answers.CLOSEST_WITH_FILES if turn.attached else answers.CLOSEST
        parts = [lead(language), *guesses_from([best, *twins, *places[1:]], turn)]
    return "\n\n".join(parts), Quoted("answer" if sure else "guess")


def _current_and_outdated(places: Sequence[Place], turn: Turn) -> tuple[list[Place], list[Place]]:
    """Search puts an older edition first only where the question asks for it."""
    asked_for = turn.evidence.found[:1]
    outdated = [p for p in places if p.passage.superseded and p.passage not in asked_for]
    return [place for place in places if place not in outdated], outdated


def _is_replaced_by(current: Place, twin: Place, turn: Turn) -> bool:
    """Whether it says something else on the same matter. Search puts it behind what replaces it."""
    pair = current.passage, twin.passage
    paired = pair in pairwise(turn.evidence.found) or pair[0].section == pair[1].section != ""
    repeats = twin.leading.wording in {statement.wording for statement in current.statements}
    return paired and not repeats and twin.rating >= current.rating - CLOSE_TWIN


def _introduction(place: Place, turn: Turn) -> str:
    if place.origin == "file":
        return answers.QUOTING_FILE(turn.language, name=as_markdown(place.passage.title))
    if place.origin == "released":
        return answers.QUOTING_RELEASED(turn.language)
    return (answers.QUOTING_NOT_FILE if turn.attached else answers.QUOTING)(turn.language)
