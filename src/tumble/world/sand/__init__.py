"""Sand: placing grains, handles on them, and what pours, drains and pushes them."""
