"""Outlook keeps most mails' HTML within compressed RTF, beside a plain text that misleads."""

import struct
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from knowledge.document import Unreadable
from knowledge.readers import read_document
from tests.knowledge.readers.files import brief, compound_file

SUBJECT, SENT, NAME, ADDRESS, PLAIN, RICH = 0x37, 0x39, 0xC1A, 0xC1F, 0x1000, 0x1009
CONTENT, FILE_NAME, MEDIA_TYPE, CODE_PAGE = 0x3701, 0x3707, 0x370E, 0x3FDE
WRAPPED = rb"""{\rtf1\ansi\ansicpg1252\fromhtml1\deff0
{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}
{\*\htmltag64 <style>.x \{display:none\}</style><p>}\htmlrtf {\htmlrtf0 $200{\*\htmltag84 <sup>}
\htmlrtf {\super\htmlrtf0 1{\*\htmltag92 </sup>}\htmlrtf }\htmlrtf0 {\*\htmltag84 &nbsp;}
\htmlrtf\'a0\f1\htmlrtf0 \'c4\'ea\u20551?{\*\htmltag84 <s>}14{\*\htmltag92 </s><i class=x>}SECRET
\htmlrtf\par}\htmlrtf0{\*\htmltag72 </i></p><table><tr><td>}A{\*\htmltag <td>}B
{\*\htmltag <tr><td>}1{\*\htmltag <td>}2}"""


def stored(properties, header=32):
    listing, streams = bytes(header), {}
    for tag, value in properties.items():
        kind = {int: 0x14, str: 0x1F, bytes: 0x102, dict: 0xD}[type(value)]
        listing += struct.pack("<HHIQ", kind, tag, 6, value if kind == 0x14 else 0)
        if kind != 0x14:
            content = value.encode("utf-16-le") if kind == 0x1F else value
            streams[f"__substg1.0_{tag:04X}{kind:04X}"] = content
    return {"__properties_version1.0": listing, **streams}


def read(properties, *attachments):
    folders = {f"__attach_version1.0_#{at:08X}": stored(a, 8) for at, a in enumerate(attachments)}
    document = read_document("a.msg", compound_file(stored(properties) | folders))
    return brief(document.parts[0].text), *document.warnings


@pytest.mark.parametrize(
    ("rich", "text"),
    [
        (WRAPPED, "$200¹ 年假~~14~~/A,B=1,2"),
        (rb"{\rtf1 $200{\super 1}}", "$200¹"),
        (rb"{\rtf1\fromtext ?}", "$2001"),
    ],
    ids=["html", "rich text", "plain text"],
)
def test_the_text_is_the_one_that_outlook_shows(rich, text):
    assert read({PLAIN: "$2001", RICH: compress(rich)}) == (text,)


def test_an_old_mail_in_a_code_page_from_within_exchange():
    sender = {NAME: "Ada", ADDRESS: "/O=EXAMPLE/CN=ADA@HQ", SENT: 134_116_992_000_000_000}
    texts = {CODE_PAGE: 950, SUBJECT: "年假\0".encode("cp950"), PLAIN: "十天".encode("cp950")}
    assert read(sender | texts) == ("# 年假/From: Ada/Date: 2026-01-01/十天",)


def test_attached_mails_and_signed_ones_are_read_and_an_object_is_named():
    forwarded = {FILE_NAME: "Rates", CONTENT: stored({PLAIN: "Fee 25"}, 24)}
    drawing = {FILE_NAME: "Drawing", CONTENT: {"Contents": b"x"}}
    assert read({PLAIN: "See"}, forwarded, drawing) == (
        "See/# Rates/Fee 25",
        "of its attachments, Drawing: it cannot be opened",
    )
    signed = EmailMessage()
    signed.set_content("Fee 30")
    signed.add_attachment(b"x", "application", "pkcs7-signature", filename="smime.p7s")
    whole = signed.as_bytes().replace(b"/mixed", b"/signed")
    assert read({PLAIN: "Fee 30"}, {MEDIA_TYPE: "multipart/signed", CONTENT: whole}) == ("Fee 30",)


def test_a_mail_that_lacks_what_it_lists_is_refused():
    streams = stored({SUBJECT: "Rates", PLAIN: "Fee 25"})
    streams.popitem()
    with pytest.raises(Unreadable, match="damaged"):
        read_document("a.msg", compound_file(streams))
