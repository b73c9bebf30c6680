"""Turns Markdown into a tree of elements, so that the page never has to parse HTML."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Node = str | dict[str, Any]
"""A text, or `{"tag", "attributes", "children"}`."""

MAX_DEPTH = 40

_CITATION = re.compile(r"\[(\d{1,3})\](?!\()")
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\(([^()\s]+)\)")
_BOLD = re.compile(r"\*\*([^*`\[\\\n]{1,200})\*\*")
_CHINESE_PUNCTUATION = "，。：；！？、（）“”《》「」【】"


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def elements(markdown: str, citable: Collection[int] = ()) -> list[Node]:
    return _tree(_parser.parse(markdown, {"citable": citable}))


def passage_elements(passage: str) -> list[Node]:
    """Draws a passage's tables. The rest stays as written, since nobody has vetted its links."""
    tokens = _passage_parser.parse(passage)
    shown = "".join(token.content for token in _visible(tokens))
    # A table drops the cells beyond its header's, and an approver must see all that is released.
    if re.sub(r"\W", "", shown) != re.sub(r"\W", "", passage):
        return [passage]
    return _tree(tokens)


def source_elements(passage: str) -> list[Node]:
    """Draws all its formatting, unless that would hide a word. Its links are only written out."""
    tokens = _source_parser.parse(written_out := _LINK.sub(r"\1 (\2)", passage))
    shown = "".join(token.info + token.content for token in _visible(tokens))
    if re.sub(r"[\W_]", "", shown) != re.sub(r"[\W_]", "", written_out):
        return passage_elements(passage)
    return _tree(tokens)


def _tree(tokens: list[Token]) -> list[Node]:
    tree: list[Node] = []
    open_elements = [tree]
    for token in _visible(tokens):
        siblings = open_elements[-1]
        if token.nesting < 0:
            open_elements.pop()
        elif token.nesting == 0:
            siblings.append(_leaf(token))
        elif len(open_elements) > MAX_DEPTH:
            open_elements.append(siblings)
        else:
            children: list[Node] = []
            siblings.append(_element(token.tag, children, **_attributes(token)))
            open_elements.append(children)
    return tree


def _visible(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "inline":
            yield from (t for t in token.children or () if t.type != "text" or t.content)
        elif not token.hidden:
            yield token


def _leaf(token: Token) -> Node:
    match token.type:
        case "fence" | "code_block":
            return _element("pre", [token.content])
        case "code_inline":
            return _element("code", [token.content])
        case "citation":
            return _element("cite", [token.content], source=int(token.content[1:-1]))
        case "softbreak" | "hardbreak" | "hr":
            return _element(token.tag, [])
        case _:
            return token.content


def _element(tag: str, children: list[Node], **attributes: object) -> Node:
    return {"tag": tag, "attributes": attributes, "children": children}


def _attributes(token: Token) -> dict[str, object]:
    if style := token.attrs.get("style"):
        return {"class": str(style).replace("text-align:", "align-")}
    return {name: token.attrs[name] for name in ("href", "start") if name in token.attrs}


def _citation(state: StateInline, silent: bool) -> bool:
    found = _CITATION.match(state.src, state.pos, state.posMax)
    if silent or state.linkLevel or not found or int(found[1]) not in state.env["citable"]:
        return False
    state.push("citation", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _chinese_bold(state: StateInline, silent: bool) -> bool:
    """CommonMark leaves `**注意：**请` as it is, for want of a space beside the punctuation."""
    found = _BOLD.match(state.src, state.pos, state.posMax)
    if silent or not found or found[1].strip(_CHINESE_PUNCTUATION) == found[1]:
        return False
    if state.src.count("**", max(0, state.pos - 1000), state.pos) % 2:
        return False  # these asterisks close an earlier pair
    state.push("strong_open", "strong", 1)
    state.push("text", "", 0).content = found[1]
    state.push("strong_close", "strong", -1)
    state.pos = found.end()
    return True


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return is_web_link(url)


# Without references, a line such as "[1]: https://…" cannot turn a citation into a link.
_parser = _Parser("js-default", {"html": False}).disable(["image", "reference"])
_parser.inline.ruler.before("link", "citation", _citation)
_parser.inline.ruler.before("emphasis", "chinese_bold", _chinese_bold)
_source_parser = MarkdownIt("zero").enable(
    ["table", "heading", "list", "fence", "blockquote", "backticks", "emphasis", "newline"]
)
_source_parser.inline.ruler.before("emphasis", "chinese_bold", _chinese_bold)
_passage_parser = MarkdownIt("zero").enable("table")
