"""Workspace files, and the list of recent ones. docs/workspaces.md describes the format."""
