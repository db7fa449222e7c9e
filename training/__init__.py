"""Commands that rebuild the built-in models and icons. Not part of the installed package."""
