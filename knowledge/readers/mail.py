"""Saved mails with their attachments, and web pages that were saved as one file."""

import email
import email.policy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage, MIMEPart
from mimetypes import guess_extension

from knowledge.document import Blank, Document, Part, Unreadable
from knowledge.readers import PICTURES, html, read_within, suffix_of
from knowledge.readers.decoding import decode_as
from knowledge.readers.limits import CUT_SHORT, OUT_OF_TIME, listed
from knowledge.readers.markup import blocks, heading, paragraph
from knowledge.readers.office97.binary import Streams
from knowledge.readers.outlook import OutlookMessage
from knowledge.readers.pace import Pace
from knowledge.readers.package import OLE

LARGEST_LOGO = 50_000
"""Bytes."""

File = tuple[str, bytes | OutlookMessage | None]


def read(content: bytes) -> Document:
    if content.startswith(OLE):
        return _outlook(OutlookMessage(Streams(content)))
    message = email.message_from_bytes(content, EmailMessage, policy=email.policy.default)
    if not message.keys():
        raise Unreadable("it is not a saved mail")
    if "encrypted" in message.get_content_type() or "pkcs7-mime" in message.get_content_type():
        raise Unreadable("it is encrypted; save a copy without protection")
    sheets = [_text(part) for part in message.walk() if part.get_content_type() == "text/css"]
    is_cut = any(isinstance(fault, CloseBoundaryNotFoundDefect) for fault in message.defects)
    texts, files = [], []
    for part in _contents(message):
        kind = part.get_content_type()
        if kind == "message/rfc822":
            files.append(("message.eml", part.get_content().as_bytes()))
        elif (name := part.get_filename()) or kind not in {"text/plain", "text/html"}:
            files.append((name or f"attachment{guess_extension(kind) or ''}", _bytes(part)))
        elif kind == "text/plain":
            texts.append(paragraph(_unfolded(part)))
        elif part["Content-Location"] or message["Snapshot-Content-Location"]:
            return replace(html.page(_text(part), sheets), warnings=(CUT_SHORT,) * is_cut)
        else:
            texts.append(html.fragment(_text(part), sheets))
    sent = message["Date"].datetime if message["Date"] else None
    mail = _mail(message["Subject"] or "", message["From"], sent, blocks(texts), files)
    return replace(mail, warnings=(CUT_SHORT,) * is_cut + mail.warnings)


def _contents(part: MIMEPart) -> Iterator[MIMEPart]:
    """What a mail program shows, in its order: the text may go on after an attachment."""
    inner = list(part.iter_parts()) if part.get_content_maintype() == "multipart" else []
    if not inner:
        yield part
    elif part.get_content_subtype() == "signed":
        inner = inner[:1]
    elif part.get_content_subtype() in {"alternative", "related"}:
        body = part.get_body(("html", "plain"))
        inner = [one for one in inner if one.get_filename() or any(p is body for p in one.walk())]
    for one in inner:
        yield from _contents(one)


def _unfolded(part: MIMEPart) -> str:
    """In flowed text, a line that ends with a space goes on, perhaps within a number."""
    if str(part.get_param("format")).lower() != "flowed":
        return _text(part)
    return _text(part).replace(" \n", " " * (str(part.get_param("delsp")).lower() != "yes"))


def _outlook(message: OutlookMessage) -> Document:
    files: list[File] = []
    shown = None
    for name, kind, content in message.attachments():
        if kind == "multipart/signed" and isinstance(content, bytes):  # the mail itself
            shown = read(content)
        else:
            files.append((name, content))
    shown = shown or message.body()
    text = blocks(part.text for part in shown.parts)
    mail = _mail(message.subject, message.sender, message.sent, text, files)
    return replace(mail, warnings=shown.warnings + mail.warnings)


def _mail(
    subject: str, sender: str | None, sent: datetime | None, text: str, files: Iterable[File]
) -> Document:
    """Without its recipients, who are no part of what it says."""
    facts = {"From": sender, "Date": sent and sent.date()}
    texts = [heading(1, subject), "\n".join(f"{k}: {v}" for k, v in facts.items() if v), text]
    warnings, pace = [], Pace()
    for name, content in files:
        is_picture = suffix_of(name) in {*PICTURES, ".gif"}
        if is_picture and isinstance(content, bytes) and len(content) <= LARGEST_LOGO:
            continue
        if content is None or not pace.allows_another():
            warnings.append(f"{name[:80]}: {OUT_OF_TIME if content else 'it cannot be opened'}")
            continue
        try:
            document = (
                read_within(name, content) if isinstance(content, bytes) else _outlook(content)
            )
        except Unreadable as error:
            if not isinstance(error, Blank):
                warnings.append(f"{name[:80]}: {error}")
        else:
            texts += [heading(1, name), *(part.text for part in document.parts)]
            warnings += [f"{name[:80]}: {warning}" for warning in document.warnings]
    named = (f"of its attachments, {listed(warnings, '; ')}",) if warnings else ()
    return Document(str(subject), (Part(blocks(texts)),), named)


def _bytes(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: MIMEPart) -> str:
    return decode_as(_bytes(part), part.get_content_charset("utf-8")).replace("\r\n", "\n")
