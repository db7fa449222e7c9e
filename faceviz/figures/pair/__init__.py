"""Charts and figures of one pair of faces."""
