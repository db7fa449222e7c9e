"""Colours and figures for print."""
