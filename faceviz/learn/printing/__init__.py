"""A lesson on paper. ReportLab sets the text, matplotlib draws the pictures, and pypdf lays one over the other."""
