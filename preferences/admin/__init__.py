from preferences.admin import events, people

__all__ = ["events", "people"]
