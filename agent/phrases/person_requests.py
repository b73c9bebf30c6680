"""Recognises a wish to talk to a person."""

import re

from agent.phrases.small_talk import is_yes_or_no
from knowledge.text.keywords import word_count

_SOMEONE = (
    r"(?:(?:an?|the|some|real|actual|live|human) ){0,4}"
    r"(?:humans?(?: being)?|person|people|someone|somebody|experts?|agent|operator)"
    r"(?! resources)"
)
# "Who do I talk to about…" and "do I need to ask someone?" are questions for the documents.
_WANTING = (
    r"^|(?<=[,.;!?] )|\b(?:(?<!when )(?<!how )(?:can|could|may) (?:i|you|we)|let me|please"
    r"|(?<!do )(?<!will )i (?:just |really )?(?:want|need|would like) to"
    r"|i'?d (?:like to|rather)|i wanna) "
)
_REACHING = (
    r"(?:talk|speak|chat) (?:to|with)|ask|contact|reach|get(?: me)?"
    r"|(?:connect|put|transfer|pass|hand|send|forward|escalate) (?:me|this|it)"
    r"(?: through| over| on| in touch)? (?:to|with)"
)
_HUMAN = r"(?:real |actual |live )?human(?: being)?\b(?! resources)|(?:real|actual|live) person"
_CHINESE = (
    r"(?:我?[要想]|能不能|能否|能|可以|请|麻烦|帮我|给我){0,3}"
    r"(?:(?:转接?[给到]?|找|联系|请教|问问?|[和跟])(?:一?[个位下])?(?:人工(?!智能)|真人|专家)"
    r"|找个人问问?|^人工(?=客服|服务|\W*$))(?:客服|服务|聊聊?|谈谈?|说话?|沟通)?"
)
_WISH = re.compile(
    rf"(?:{_WANTING})(?:just |please )?(?:{_REACHING}) {_SOMEONE}\b"
    rf"|\b(?:i (?:want|need)|is there) an? (?:{_HUMAN})(?: i can (?:talk|speak) to)?"
    rf"|^(?:an? )?(?:{_HUMAN}|escalate(?: this| it)?)(?=\W*(?:please|pls)?\W*$)|{_CHINESE}",
    re.IGNORECASE,
)
_PADDING = re.compile(
    r"\b(?:please|pls|now|instead|help|hi|hello|thanks|ok)\b|一下|谢谢|[吗吧啊呀]", re.IGNORECASE
)


def asks_for_a_person(text: str) -> bool:
    return bool(_WISH.search(text.strip().replace("’", "'")))


def names_no_subject(text: str) -> bool:
    """Whether nothing is left of it but the wish, or a yes."""
    rest = _PADDING.sub(" ", _WISH.sub(" ", text.strip().replace("’", "'")))
    return is_yes_or_no(text) or word_count(rest) < 1


def only_asks_for_a_person(text: str) -> bool:
    return asks_for_a_person(text) and names_no_subject(text)
