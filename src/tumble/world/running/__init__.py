"""Taking steps, and recording them."""
