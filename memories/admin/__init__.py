from memories.admin import browser, dashboard, editor, history, playground, timeline, users

__all__ = ["browser", "dashboard", "editor", "history", "playground", "timeline", "users"]
