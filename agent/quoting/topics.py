"""Guesses from public descriptions alone whether a question is for a restricted collection."""

import logging
import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from agent.quoting.words import share_of_words
from agent.turn import Turn
from config.collections import Collection
from knowledge.models.base import ModelUnavailable

log = logging.getLogger(__name__)

# Each embedding model has its own scale, so similarity is measured from that of these texts.
NO_SUBJECT = ("A general question", "Something else", "一般的问题", "Trivia, sport and the weather")
LEAST_LEAD = 0.15


async def restricted_collection_for(
    question: str, turn: Turn, collections: Mapping[str, Collection], answers: Sequence[str]
) -> str | None:
    """None unless it is clearly nearer than any open collection, and than the answers at hand."""
    names = sorted(turn.clearance.requestable & collections.keys()) if turn.may_ask else []
    # By meaning, an example would be near to any question of its form, so only its words count.
    for name in [] if answers else names:
        collection = collections[name]
        texts = (collection.description, *collection.examples)
        if any(share_of_words(question, text) == 1 for text in texts):
            return name
    owners = {topic: name for name in names for topic in _topics(collections[name])}
    if not owners:
        return None
    open_topics = (_topics(c) for n, c in collections.items() if n in turn.clearance.unrestricted)
    others = [*NO_SUBJECT, *chain.from_iterable(open_topics)]
    try:
        asked, *vectors = await turn.knowledge.embed([question, *owners, *others, *answers])
    except ModelUnavailable as error:
        log.warning("Offering no request. %s", error)
        return None
    ends = [len(owners), len(owners) + len(others)]
    ours, usual, at_hand = np.split(np.array(vectors) @ asked, ends)
    clear = ours.max() - usual.max() > LEAST_LEAD * (1 - usual.max())
    return [*owners.values()][ours.argmax()] if clear and (at_hand < ours.max()).all() else None


def _topics(collection: Collection) -> list[str]:
    parts = re.split(r"[\n·。;；]|\. ", collection.description)
    return [part.strip() for part in parts if part.strip()] or collection.examples
