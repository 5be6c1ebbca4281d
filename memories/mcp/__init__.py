"""The Model Context Protocol, over plain JSON requests with no sessions."""
