from memories.admin import (
    browser,
    dashboard,
    editor,
    history,
    playground,
    redaction,
    timeline,
    users,
)

__all__ = [
    "browser",
    "dashboard",
    "editor",
    "history",
    "playground",
    "redaction",
    "timeline",
    "users",
]
