"""The broad phase, the contact graph and the narrow phase."""
