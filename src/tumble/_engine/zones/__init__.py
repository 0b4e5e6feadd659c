"""Parts of a world that lie apart, each at the tick that it needs."""
