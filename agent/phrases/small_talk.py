"""Recognises messages that need no search."""

import re

_GREETING = (
    r"hi|hello|hey|hiya|howdy|yo|good (?:morning|afternoon|evening|day)|morning|there|everyone"
    r"|how are you(?: doing| today)?|how s it going|what s up|who are you|are you there"
    r"|what (?:can you do|do you know|can i ask(?: you)?)|你[能会](?:做|干)?(?:什么|啥)"
    r"|你好|您好|大家好|嗨|哈喽|早上好|上午好|下午好|晚上好|早安|早|在吗|在不在|你是谁"
)
_CLOSING = (
    r"thanks?(?: you)?|thx|ty|cheers|many|a lot|so much|very much|that helps|got it|great|perfect"
    r"|cool|nice|awesome|bye|goodbye|see you|good night"
    r"|谢谢你?|謝謝|多谢|非常|感谢|辛苦了?|收到|明白了?|知道了|太好了|再见|拜拜|晚安"
)
_FILLER = r"ok(?:ay)?|好的|[呀啊啦哦吗了]"
_ASSENT = (
    r"k|yes|yeah|yep|no|nope|sure|fine|right|alright|i see|please|hm+|[好行嗯对是]的?|可以|不用?"
)
_SUMMARY = re.compile(r"\b(?:summari[sz]e|summary|recap|tl ?dr|catch me up)\b|总结|概括|汇总")
_WHAT_IS_HERE = re.compile(
    r"(?:\b(?:(?:can|could) you|please|give|me|for|an?|of|on|the|this|that|it|above|our|so far"
    r"|thread|conversation|discussion|chat|channel|file|doc|document|attachment)\b"
    r"|请|帮我?|一?下|这[个份段]?|上面|以上|的"
    r"|讨论|对话|话题|群聊|聊天|文件|文档|附件|内容|[吧 ])*+"
)


def _only(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{phrases}|{_FILLER}) ?){{1,6}}")


_SMALL_TALK, _GREETINGS = _only(f"{_GREETING}|{_CLOSING}"), _only(_GREETING)
_YES_OR_NO = _only(f"{_ASSENT}|{_CLOSING}")


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def is_small_talk(text: str) -> bool:
    """ "OK" alone is not: it may be the reply to a question of the bot's."""
    words = _words(text)
    return not words or bool(_SMALL_TALK.fullmatch(words) and not re.fullmatch(_FILLER, words))


def is_greeting(text: str) -> bool:
    return bool(_GREETINGS.fullmatch(_words(text)))


def is_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(_words(text)))


def asks_for_summary(text: str, in_thread: bool) -> bool:
    """Of what has been said or sent here. "A summary of our benefits" is a question."""
    rest, found = _SUMMARY.subn("", _words(text))
    return bool(found and (in_thread or _WHAT_IS_HERE.fullmatch(rest)))
