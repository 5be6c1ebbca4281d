"""Vectors from the operator's own embeddings service. See docs/embeddings.md."""
