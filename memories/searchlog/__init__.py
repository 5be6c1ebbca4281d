"""Each search with the context that it answered, for tenants that turn this on."""
