"""Keeps a URL live only if a source holds it. A link preview could carry data out unclicked."""

import html
import re
from collections.abc import Set

from agent.markdown.prose import rewrite_prose

_URL_CHARACTER = r"[!#-'*-;=?-Z^_a-z~]"
_REST = rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\))*"
_END = r"(?<![.,;:!?*_~'])"
_URL = (
    rf"(?:(?:https?|ftp)://|mailto:){_REST}{_END}"
    # Platforms also link a bare host name.
    rf"|(?<![a-z0-9-])(?:[a-z0-9._+-]{{1,64}}@)?(?:[a-z0-9-]{{1,63}}+\.){{1,12}}[a-z]{{2,24}}+"
    rf"(?:[:/?#]{_REST})?{_END}"
)
# What makes a link of text that is no URL by the above, such as 例子.com or //localhost.
_LINK_MAKER = (
    rf"(?:(?<=[^\s.(*_/'\"])\.(?:рф|[a-z]{{2}})|(?<=\S)@\d{{1,3}}\.\d"
    rf"|(?<![a-z0-9])(?:[a-z]{{2,24}}+:)?//(?=[^\s/])){_REST}{_END}"
)
_AUTOLINK = r"<(?=[a-z][a-z0-9+.-]{1,31}:|[^\s<>@]{1,64}@)"
_TARGET = r"(?:[^\s()\\`<>]|\([^\s()\\`<>]*+\)){1,2000}+"
_ANY_URL = re.compile(_URL, re.IGNORECASE)
_LINK = re.compile(rf"!?\[([^\[\]]{{0,300}})\]\(({_TARGET})(?: \"[^\"]{{0,300}}\")?\)")
_LINKABLE = re.compile(
    rf"\\[\\`<]|\]\((?P<target>{_TARGET})\)|(?P<opener>\](?=[(:])|!(?=\[))|(?P<angle>{_AUTOLINK})"
    rf"|(?P<url>\\?(?:{_URL}|{_LINK_MAKER})+)",
    re.IGNORECASE,
)
_APART_BEFORE = re.compile(r"(?<![^\s(，。；：（])")
_APART_AFTER = re.compile(r"[.,;:!?]?(\s|$)|[，。；）]")
_DISGUISE = re.compile(r"\\\\|\\([.:/@-])|&#?\w{1,12};")


def urls_in(text: str) -> set[str]:
    # The patterns are slow, and most words cannot be URLs.
    words = " ".join(word for word in text.split() if "." in word or ":" in word)
    links = _LINK.findall(text) if "](" in text else []
    return {*_ANY_URL.findall(words), *(target for _, target in links)}


def live_urls(vetted: str) -> set[str]:
    """The URLs that vetting left outside code."""
    urls: set[str] = set()

    def collect(prose: str) -> str:
        urls.update(urls_in(prose))
        return prose

    rewrite_prose(vetted, collect)
    return urls


def vet_links(markdown: str, allowed: Set[str] = frozenset()) -> str:
    """Turn images into links, and every URL that is not allowed into code."""
    live = {url for url in allowed if re.match(r"https?://", url)}

    def tidy(link: re.Match[str]) -> str:
        label, target = link.groups()
        if target in live:
            return f"[{label or target}]({target})"
        return f"{label} ({target})" if "://" in target and target != label else label

    def disarm(match: re.Match[str]) -> str:
        if target := match["target"]:
            return match[0] if target in live else f"] ({_LINKABLE.sub(disarm, target)})"
        if match["opener"]:
            return f"{match[0]} "
        if not match["url"]:
            return "\\<" if match["angle"] else match[0]
        url = match["url"].removeprefix("\\")
        text, (start, end) = match.string, match.span()
        if url in live and not text.startswith("](", end):
            # Spelt out, so that no renderer takes what follows for a part of the address.
            return f"{' ' * text.endswith('!', 0, start)}[{url}]({url})"
        apart = _APART_BEFORE.match(text, start) and _APART_AFTER.match(text, end)
        if url in live or (url in allowed and apart):
            return url
        return f"{' ' * text.endswith('`', 0, start)}`{url}`"

    # Tidying can join two harmless pieces into a link, so disarming reads the result afresh.
    tidied = rewrite_prose(markdown, lambda prose: _LINK.sub(tidy, _DISGUISE.sub(_reveal, prose)))
    return rewrite_prose(tidied, lambda prose: _LINKABLE.sub(disarm, _DISGUISE.sub(_reveal, prose)))


def as_markdown(plain: str) -> str:
    """Someone's own words, as Markdown that reads the same and links nowhere."""
    return vet_links(re.sub(r"[\\`*_\[\]<>|~#&]", r"\\\g<0>", " ".join(plain.split())))


def _reveal(disguise: re.Match[str]) -> str:
    """An escape or an entity, as the character of a URL that it stands for."""
    character = disguise[1] or html.unescape(disguise[0])
    return character if re.fullmatch(r"[A-Za-z0-9.:/@-]", character) else disguise[0]
