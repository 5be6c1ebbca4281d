class ToolError(Exception):
    """A mistake of the model's, in the very words that it was trained on."""
