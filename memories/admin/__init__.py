"""Importing a module registers its pages."""

from memories.admin import (  # noqa: F401
    browser,
    conversations,
    dashboard,
    editor,
    facts,
    history,
    playground,
    redaction,
    searches,
    timeline,
    users,
)
