"""What the files of worlds and recordings share."""
