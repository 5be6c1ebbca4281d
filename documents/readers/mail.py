"""A mail's subject, people and date, then its text, then its attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message

from documents.readers import formats, html
from documents.readers.base import Block, Content, UnreadableError
from documents.readers.encodings import as_utf8, decode

_HEADERS = ("From", "To", "Cc", "Date")


def read(data: bytes) -> Content:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not any(name in message for name in ("Subject", "Content-Type", *_HEADERS)):
        raise UnreadableError("is damaged, or is not a mail: it has no sender or subject")
    return Content(_message(message))


def _message(message: Message) -> Iterator[Block]:
    yield Block(str(message.get("Subject", "")), is_heading=True)
    yield Block("\n".join(f"{name}: {message[name]}" for name in _HEADERS if name in message))
    yield from _part(message)


def _part(part: Message) -> Iterator[Block]:
    kind, name = part.get_content_type(), part.get_filename()
    if kind in {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}:
        raise UnreadableError("is encrypted: save a decrypted copy")
    if part.is_multipart():
        parts = [each for each in part.get_payload() if isinstance(each, Message)]
        if kind == "multipart/alternative":  # The same text in several forms, the richest last.
            forms = [each for each in parts if each.get_content_type() != "text/calendar"]
            readings = (list(_part(each)) for each in reversed(forms))
            yield from next((each for each in readings if any(b.text.strip() for b in each)), [])
        else:
            for each in parts:
                yield from _message(each) if kind == "message/rfc822" else _part(each)
    elif name:
        if part.get_content_maintype() != "image" or part.get_content_disposition() == "attachment":
            yield from _attachment(name, part)
    elif kind == "text/html":
        yield from html.blocks_of(decode(_data(part)))
    elif part.get_content_maintype() in {"text", "multipart"}:
        yield Block(decode(_data(part)))


def _attachment(name: str, part: Message) -> list[Block]:
    """One that can't be read is named with the cause, and the mail is still stored."""
    try:
        with formats.explaining_errors():
            blocks = formats.content_of(formats.format_of(name), _data(part)).blocks
            title = Block(f"Attachment: {name}", is_heading=True)
            return [title, *(block._replace(page=None) for block in blocks)]
    except UnreadableError as error:
        return [Block(f"Attachment not read: {name} {str(error).partition('. ')[0]}.")]


def _data(part: Message) -> bytes:
    """A charset that doesn't fit the bytes is left to detection."""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        return as_utf8(data, charset) if (charset := part.get_content_charset()) else data
    except UnreadableError:
        return data
