"""What handles read and change between steps, where Python would be several times slower."""
