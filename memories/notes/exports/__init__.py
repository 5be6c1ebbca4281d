"""An own store in a user's export."""
