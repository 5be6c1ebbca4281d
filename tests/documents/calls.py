"""Document calls that several tests make."""

BOUNDARY = "a-boundary-that-no-file-holds"


def send_files(api, files, **form):
    """`files` maps names to bytes. A list in `form` repeats its field."""
    parts = [(f'"file"; filename="{name}"', data) for name, data in files.items()]
    for field, value in form.items():
        parts += [(f'"{field}"', v.encode()) for v in (value if type(value) is list else [value])]
    body = b"".join(
        f"--{BOUNDARY}\r\nContent-Disposition: form-data; name={name}\r\n\r\n".encode()
        + data
        + b"\r\n"
        for name, data in parts
    )
    headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    return api.post("/v1/documents", body + f"--{BOUNDARY}--\r\n".encode(), headers=headers)


def upload(api, name, text, **place):
    return api.post("/v1/documents", {"name": name, "text": text, **place}).ok()["documents"][0]


def found(api, query, **options):
    return [passage["text"] for passage in api.search(query, **options)["documents"]]


def chapters(word, count):
    """Markdown that makes `count` passages."""
    return "".join(f"# Part {number}\n{word} {number}\n" for number in range(count))
