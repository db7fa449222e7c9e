"""The Compare page: two photos in, patch maps and scores out."""
