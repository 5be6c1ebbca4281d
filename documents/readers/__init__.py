"""Turn a file's bytes into passages. Nothing here knows of Django or the database."""
