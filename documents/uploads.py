"""Multipart bodies."""

import tempfile
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import QueryDict
from django.http.multipartparser import MultiPartParserError

from documents.readers.limits import MB
from longmemory.core.errors import Invalid
from longmemory.core.http.bodies import parse_json


class NamelessUploads(FileUploadHandler):
    """Django's temporary files have names, so a crash would leave users' text on the disk."""

    is_midway = False

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = tempfile.SpooledTemporaryFile(MB)  # noqa: SIM115 - closed with the request
        self.is_midway = True

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.is_midway = False
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size)

    def upload_complete(self) -> None:
        if self.is_midway:  # Django would drop that file, and the rest would pass for the whole.
            self.file.close()
            raise MultiPartParserError(f'"{self.file_name}" was cut short.')


def as_json(form: QueryDict) -> dict[str, Any]:
    """A form's fields as a JSON body would give them, for the same strict fields to read."""
    body = {name: values[0] if len(values) == 1 else values for name, values in form.lists()}
    if isinstance(metadata := body.get("metadata"), str):
        try:
            body["metadata"] = parse_json(metadata.encode())
        except Invalid as error:
            raise Invalid(f"Must be a JSON object. {error.message}", field="metadata") from None
    return body | {"file": form.getlist("file")}
