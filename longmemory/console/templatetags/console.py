"""Each of these takes stored text and lets none of it through as markup."""

import json
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import nh3
from django import template
from django.utils import dateformat
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown import Markdown
from markdown.inlinepatterns import LinkInlineProcessor

from longmemory.console import diffs
from longmemory.console.views import counted
from longmemory.core import clock
from longmemory.tenants.modes import is_keyed

register = template.Library()
register.simple_tag(is_keyed, name="keyed_mode")

HIDDEN_SPACES = re.compile(r"(?<![^/])\s+|\s+(?![^/])|\s{2,}")
# The library may scan the rest of the text for each of these: 100 kB of "[a](" takes over a minute.
SLOW_MARKS, MOST_SCANNED = ("](", "```", "~~~", "\n---", "\n***", "\n___"), 20_000_000
UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


@register.filter
def markdown(text: str) -> SafeString:
    """HTML stays text, and an image becomes a link: loading one would tell its host who read it."""
    if sum(map(text.count, SLOW_MARKS)) * len(text) > MOST_SCANNED:
        return format_html('<p class="lm-text">{}</p>', text)
    parser = Markdown(extensions=["fenced_code", "nl2br", "sane_lists", "tables"])
    parser.preprocessors.deregister("html_block")
    for pattern in ("html", "image_reference", "short_image_ref"):
        parser.inlinePatterns.deregister(pattern)
    parser.inlinePatterns.register(LinkInlineProcessor(r"!\[", parser), "image_link", 150)
    return mark_safe(nh3.clean(parser.convert(text), link_rel="noopener noreferrer nofollow"))


@register.filter
def highlight(text: str, words: list[str]) -> SafeString:
    """Mark the words that start with one of these."""
    starts = "|".join(map(re.escape, words)) or "(?!)"
    parts = re.split(rf"\b((?:{starts})[a-z]*)", text, flags=re.IGNORECASE)
    marked = (format_html("<mark>{}</mark>", p) if n % 2 else p for n, p in enumerate(parts))
    return format_html_join("", "{}", zip(marked))


@register.simple_tag
def diff(old: str | None, new: str | None) -> SafeString:
    tags = {"same": "span", "removed": "del", "added": "ins", "skipped": "small"}
    spans = diffs.changes(old, new)
    marked = format_html_join("", "<{0}>{1}</{0}>", ((tags[kind], text) for kind, text in spans))
    return format_html('<pre class="lm-diff">{}</pre>', marked)


@register.filter
def stamp(moment: datetime | str) -> str:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return dateformat.format(moment.astimezone(UTC), "j M Y, H:i") + " UTC"


@register.filter
def when(moment: datetime | None) -> SafeString:
    """How long ago or, beyond a week, the date."""
    if moment is None:
        return mark_safe("–")
    seconds = int((clock.now() - moment).total_seconds())
    text = stamp(moment)
    if 0 <= seconds < 7 * UNITS["day"]:
        ages = (f"{counted(seconds // n, unit)} ago" for unit, n in UNITS.items() if seconds >= n)
        text = next(ages, "just now")
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', clock.stamp(moment), text)


@register.filter
def spaced(name: str) -> str:
    """Show the spaces that HTML hides, by which two names or paths can look alike."""
    return HIDDEN_SPACES.sub(lambda run: "␣" * len(run[0]), name)


@register.simple_tag(takes_context=True)
def then_here(context: Any) -> str:
    """The query that brings an action back to this page: see `views.way_back`."""
    return urlencode({"next": context["request"].get_full_path()})


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


@register.filter
def gist(text: str) -> str:
    """The first line, which in Markdown is the title."""
    return text.strip().partition("\n")[0].lstrip("# ")


@register.filter
def thousands(number: int | None) -> str:
    return f"{number or 0:,}"


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.simple_tag
def chip(text: str, tone: str = "") -> SafeString:
    return format_html('<span class="lm-chip {}">{}</span>', tone, text)
