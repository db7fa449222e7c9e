"""A study's report: a page, tables and figures in one folder."""
