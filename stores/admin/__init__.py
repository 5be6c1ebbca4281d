from stores.admin import attachments, passwords, stores

__all__ = ["attachments", "passwords", "stores"]
