"""The laboratory: measured tracks and what can be learned from them."""
