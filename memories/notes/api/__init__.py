"""The routes of a store's notes and versions."""
