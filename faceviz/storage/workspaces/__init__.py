"""Workspace files, and the list of recent ones. docs/reference/formats.md describes the format."""
