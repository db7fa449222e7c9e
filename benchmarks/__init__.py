"""Commands that measure the figures in docs/. Not part of the installed package."""
