"""What small trained classifiers make of a line or a message. `training/` fits them."""
