from documents.readers.base import Block, Content, decode


def read(data: bytes) -> Content:
    return Content([Block(decode(data))])
