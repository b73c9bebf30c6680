"""reStructuredText, through the web page that docutils makes of it."""

import re

from docutils import core, nodes

from knowledge.document import Document, Part
from knowledge.readers import html
from knowledge.readers.decoding import decode
from knowledge.readers.limits import UNREAD_INCLUDES
from knowledge.readers.markup import sole_title

SETTINGS = {
    # A document must not read other files, nor find settings that let it.
    "file_insertion_enabled": False,
    "_disable_config": True,
    **{"warning_stream": False, "halt_level": 5, "syntax_highlight": "none"},
    **{"doctitle_xform": False, "initial_header_level": 1, "embed_stylesheet": False},
    "output_encoding": "unicode",
}
# The format has no struck text, so writers define a role for it.
STYLE = """[class*=strike], .del, .line-through {text-decoration: line-through}
    .loweralpha {list-style: lower-alpha} .upperalpha {list-style: upper-alpha}
    .lowerroman {list-style: lower-roman} .upperroman {list-style: upper-roman}"""
_UNSHOWN = re.compile(r"\.\. (todo|toctree|index)::")
_INCLUDE = re.compile(r"(?m)^ *+(\.\. (literal)?include::|:file: )")


def read(content: bytes) -> Document:
    tree = core.publish_doctree(decode(content), settings_overrides=SETTINGS)
    # What docutils does not know, such as a directive of Sphinx, stays as it was written.
    for message in list(tree.findall(nodes.system_message)):
        written = [child for child in message.children if isinstance(child, nodes.literal_block)]
        message.parent.replace(
            message, [one for one in written if not _UNSHOWN.match(one.astext())]
        )
    tree.transform_messages.clear()
    page = core.publish_from_doctree(tree, writer="html5", settings_overrides=SETTINGS)
    text = html.fragment(page, [STYLE])
    warnings = (UNREAD_INCLUDES,) if _INCLUDE.search(text) else ()
    return Document(sole_title(text.split("\n\n")), (Part(text),), warnings)
