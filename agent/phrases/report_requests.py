"""Recognises a request for one's own usage report, without a model."""

import re

from agent.phrases.months import MONTH_PHRASE, folded

LONGEST_REQUEST = 120

# Each matches a whole message, so "my expense report" and "report a lost badge" match none.
_MONTH = f"(?P<month>{MONTH_PHRASE})"
_WHEN = f"(?: (?:(?:for|in|from|of|during) )?(?:the )?{_MONTH})?"
_PLEASE = r"(?:(?:hi|hey|hello|please|(?:can|could|would) you),? )*"
_GIVE = (
    r"(?:(?:show|send|give|get|dm|generate|create|make|run|prepare|what is|what's|what was|what are"
    r"|(?:can|could|may) i (?:have|get|see)|i(?:'d like| would like| want| need)(?: to see)?)"
    r"(?: me)? )?"
)
_KIND = r"(?:(?:own|latest|personal|monthly|askdesk) )*"
_USAGE = r"(?:usage(?: stats| statistics| summary| figures| records)?|(?:\w+ ){0,2}usage report)"
_ZH_PLEASE = r"(?:你好|您好|请问|请|麻烦|你|能不能|可以|能|帮我|帮忙|给我|为我|我想要?|我要|,)*"
_ZH_GIVE = r"(?:生成|查看|查询|查|看看|看|发送|发|出|来|获取|做|写)?(?:一下|下|一份|份|一个|个)?"
_ZH_KIND = r"(?:个人|月度|最新|最近|的)*"
_ZH_USAGE = r"(?:使用|用量)(?:报告|情况|记录|统计|数据|月报)"
_ZH_HOW = r"(?:怎么样|如何|咋样)"
_ENGLISH = (
    rf"{_GIVE}my {_KIND}(?:{_USAGE}|report|stats){_WHEN}",
    rf"{_GIVE}(?:my |the )?{_MONTH}(?:'s)? {_KIND}(?:{_USAGE}|report)",
    rf"{_GIVE}(?:a |the )?{_KIND}usage report(?: for me)?{_WHEN}",
    rf"how (?:did i do|am i doing|have i done|(?:was|is) my {_KIND}usage){_WHEN}",
    rf"how (?:was|is) my {_MONTH}",
)
_CHINESE = (
    rf"{_ZH_GIVE}我(?:自己)?的?在?{_MONTH}?{_ZH_KIND}(?:{_ZH_USAGE}|报告|用量){_ZH_HOW}?",
    rf"{_ZH_GIVE}{_MONTH}?的?我?{_ZH_KIND}(?:{_ZH_USAGE}|用量){_ZH_HOW}?",
    rf"{_ZH_GIVE}{_MONTH}?的?我?的?(?:个人|月度)?报告",
    rf"{_ZH_GIVE}我的?{_MONTH}?的?\w{{2,6}}使用报告",
    rf"报告{_MONTH}",
    rf"我在?{_MONTH}的?(?:用得|用的|表现得?){_ZH_HOW}",
)
_IN_ENGLISH = [re.compile(rf"{_PLEASE}{form}(?:,? (?:please|thanks))?") for form in _ENGLISH]
_IN_CHINESE = [re.compile(rf"{_ZH_PLEASE}{form}(?:给我)?[吧吗呢]?(?:,?谢谢)?") for form in _CHINESE]


def month_requested(question: str) -> str | None:
    """The month in the asker's words, empty if they name none. None for any other question."""
    if len(question) > LONGEST_REQUEST:
        return None
    text = folded(question).rstrip(".?!。~ ")
    for patterns, said in ((_IN_ENGLISH, text), (_IN_CHINESE, text.replace(" ", ""))):
        for pattern in patterns:
            if found := pattern.fullmatch(said):
                return found["month"] or ""
    return None
