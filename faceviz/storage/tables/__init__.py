"""Reading and writing tables: CSV, plain text and workbooks."""
