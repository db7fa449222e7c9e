"""One probe against many people."""
