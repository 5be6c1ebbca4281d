"""Settings for django-unfold."""

from typing import Any

from django.templatetags.static import static

INDIGO = "eef2ff e0e7ff c7d2fe a5b4fc 818cf8 6366f1 4f46e5 4338ca 3730a3 312e81 1e1b4b"
WEIGHTS = [50, *range(100, 1000, 100), 950]

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "LongMemory",
    "SITE_HEADER": "LongMemory",
    "SITE_SYMBOL": "neurology",
    "SITE_URL": None,
    "SHOW_HISTORY": False,
    "ENVIRONMENT": "longmemory.console.navigation.mode",
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("console/icon.svg")}],
    "STYLES": [lambda request: static("console/console.css")],
    "SCRIPTS": [lambda request: static("console/console.js")],
    "COLORS": {"primary": {str(w): f"#{c}" for w, c in zip(WEIGHTS, INDIGO.split(), strict=True)}},
    "SIDEBAR": {"navigation": "longmemory.console.navigation.sidebar"},
}
