"""Reading and writing lesson files."""
