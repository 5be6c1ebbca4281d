"""What the console does with a POST, whatever the form."""
