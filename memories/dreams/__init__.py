"""Dreams: background jobs that tidy a store."""
