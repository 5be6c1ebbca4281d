"""Comparing what notes say. Nothing here reads the database."""
