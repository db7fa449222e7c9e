"""The Search page: one probe against many people."""
