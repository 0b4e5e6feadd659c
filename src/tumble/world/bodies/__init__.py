"""Making bodies, and handles on them."""
