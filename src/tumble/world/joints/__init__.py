"""Making joints, and handles on them."""
