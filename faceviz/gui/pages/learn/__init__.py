"""The Learn page: lessons that run on the engine, apart from the user's own pair and study."""
