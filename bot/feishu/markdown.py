"""Markdown for cards, in which nothing but formatting and links is live.

Text is parsed and written out anew, so Feishu's parser never has to agree with ours about where
a piece of code ends: outside code, every character that could start markup is an entity.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.chat.cards import one_line

MAX_TABLES = 3
"""Feishu rejects a card with more."""

# Without `text_join`, an address that was spelled with entities cannot pass for a vetted one.
_PARSER = MarkdownIt("js-default").disable(["reference", "text_join"])
_SPECIAL = re.compile(
    r"""[&<>*_~`\[\]\\|#$\r]
    | :(?=\w+:)                    # an emoji
    | !$                           # an image, if a link follows
    | ^[-+=] | (?<=\d)[.)](?!\S)   # a list or a heading
    | (?<=\n)[\ \t]                # indented code
    """,
    re.MULTILINE | re.VERBOSE,
)
_URL_CHARACTER = r"[\w\-.~:/?#@!$&*+,;=%]"
_ADDRESS = re.compile(
    rf"((?:https?://|www\.)(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*\))*(?<![.,:;!?*]))",
    re.ASCII | re.IGNORECASE,
)
_STRANDED_BOLD = re.compile(r"\*\*([^*\s](?:[^*]*[^*\s])?)\*\*")
_MENTION = re.compile(r"<(?=\s*at\b)", re.IGNORECASE)
_MARKS = {"strong": "**", "em": "*", "s": "~~"}


def plain(text: str) -> str:
    """Text that reads as it is written. Addresses become code, which Feishu does not link."""
    parts = _ADDRESS.split(text)
    return _joined(_code(part) if i % 2 else _escape(part) for i, part in enumerate(parts))


def link(label: str, url: str | None) -> str:
    """Plain text, linked if the address is one that Feishu accepts."""
    target = _target(url or "")
    return f"[{_escape(label)}]({target})" if target else plain(label)


def without_mentions(text: str) -> str:
    """For where entities do not work. An invisible joiner breaks the one tag that can ping."""
    return _MENTION.sub("<\u2060", text)


@lru_cache(maxsize=16)  # a card is measured, then sent
def render(markdown: str) -> str:
    open_blocks: list[list[str]] = [[]]
    openers: list[Token] = []
    tables = 0
    for token in _PARSER.parse(markdown):
        tables += token.type == "table_open"
        as_code = tables > MAX_TABLES
        if token.nesting == 1:
            openers.append(token)
            open_blocks.append([])
        elif token.nesting == -1:
            block = _container(openers.pop(), open_blocks.pop(), as_code)
            open_blocks[-1].append(block)
        elif as_code and openers and openers[-1].tag in ("th", "td"):
            open_blocks[-1].append(token.content)
        else:
            open_blocks[-1].append(_leaf(token))
    return "\n\n".join(open_blocks[0])


def _leaf(token: Token) -> str:
    if token.type == "inline":
        return _joined(_inline(token.children or ()))
    if token.type == "hr":
        return "---"
    return _fence(token.content, re.split(r"[^\w+#-]", token.info.strip())[0])


def _container(opener: Token, parts: list[str], table_as_code: bool) -> str:
    match opener.tag:
        case "ul" | "ol" | "tbody":
            return "\n".join(parts)
        case "li":
            marker = f"{opener.info}. " if opener.info else "- "
            indent = " " * max(4, len(marker))
            return marker.ljust(4) + "\n\n".join(parts).replace("\n", "\n" + indent)
        case "blockquote":
            return "> " + "\n\n".join(parts).replace("\n", "\n> ")
        case "th" | "td":
            return parts[0].replace("|", "\\|")
        case "tr":
            return f"| {' | '.join(parts)} |"
        case "thead":
            return f"{parts[0]}\n|{' --- |' * (parts[0].count(' | ') + 1)}"
        case "table":
            return _fence("\n".join(parts), "") if table_as_code else "\n".join(parts)
        case "p":
            return parts[0]
        case _:  # A heading. Feishu's larger ones dwarf a card.
            return "#### " + parts[0].replace("\n", " ")


def _inline(tokens: Sequence[Token]) -> Iterator[str]:
    target = ""
    for is_text, group in groupby(tokens, lambda token: token.type in ("text", "text_special")):
        if is_text:
            pieces = [token.content.replace("\n", " ") for token in group]
            yield _escape("".join(pieces)) if target else _prose(pieces)
            continue
        for token in group:
            if token.type == "link_open":
                target = _target(str(token.attrs["href"]))
                yield "[" if target else ""
            elif token.type == "link_close":
                yield f"]({target})" if target else ""
                target = ""
            elif token.type == "image":
                url = str(token.attrs["src"])
                label = one_line(token.content) or url
                yield _escape(label) if target else link(label, url)
            elif token.type == "code_inline":
                yield _code(token.content)
            else:
                yield _MARKS.get(token.tag, "\n")


def _prose(pieces: list[str]) -> str:
    """CommonMark misses bold that touches Chinese punctuation, as in `**注意：**请`."""
    vetted = {address for piece in pieces for address in _ADDRESS.findall(piece)}

    def linked(text: str) -> str:
        parts = _ADDRESS.split(text)
        return _joined(link(part, part if part in vetted else None) for part in parts)

    parts = _STRANDED_BOLD.split("".join(pieces))
    return "".join(f" **{linked(p)}** " if i % 2 else linked(p) for i, p in enumerate(parts))


def _joined(parts: Iterable[str]) -> str:
    """Code spans that touched would pair their backticks differently."""
    joined = [""]
    for part in filter(None, parts):
        joined.append(f" {part}" if part[0] == "`" == joined[-1][-1:] else part)
    return "".join(joined)


def _target(url: str) -> str:
    return quote(url, safe="%/:?#@!$&*+,;=") if re.match(r"https?://[^\s/]", url) else ""


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", text)


def _ticks(code: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])


def _code(code: str) -> str:
    ticks = _ticks(code, 1)
    padding = " " if "`" in code else ""
    return f"{ticks}{padding}{without_mentions(code)}{padding}{ticks}"


def _fence(code: str, language: str) -> str:
    ticks = _ticks(code, 3)
    lines = without_mentions(code).removesuffix("\n")
    return f"{ticks}{language}\n{lines}\n{ticks}"
