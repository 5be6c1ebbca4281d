"""Finds the console's pages by following its links."""

import re
from collections import deque
from urllib.parse import parse_qs, urljoin, urlsplit

import lxml.html

AN_ID = re.compile(r"(?<=/)(\d+|[a-z]+_[0-9a-f]{32})(?=/)")


def kind_of(address):
    """An address without its ids and values: `/admin/users/*/events/?behind`."""
    parts = urlsplit(address)
    names = sorted(parse_qs(parts.query).keys() & {"behind", "folder", "page", "query", "q"})
    return AN_ID.sub("*", parts.path) + "".join(f"?{name}" for name in names)


def crawl(fetch, *starts):
    """One address of each kind, with its page. `fetch` gives the HTML at an address, or None."""
    found, waiting = {}, deque([*starts, "/admin/"])
    while waiting:
        if kind_of(address := waiting.popleft()) not in found:
            html = fetch(address)
            page = lxml.html.fromstring(html or "<p></p>")
            found[kind_of(address)] = address, page
            links = (urljoin(address, link) for link in page.xpath("//a/@href"))
            waiting += (link for link in links if link.startswith("/admin/"))
    return dict(found.values())
