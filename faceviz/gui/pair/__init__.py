"""The pair of photos, and what the pages that show it share."""
