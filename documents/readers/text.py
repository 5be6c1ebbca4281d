from documents.readers.base import Block, Content
from documents.readers.encodings import decode


def read(data: bytes) -> Content:
    return Content([Block(decode(data))])
