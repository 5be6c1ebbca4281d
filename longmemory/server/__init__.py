"""Running the project under gunicorn."""
