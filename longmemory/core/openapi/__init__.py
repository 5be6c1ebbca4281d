"""How drf-spectacular describes this API."""
