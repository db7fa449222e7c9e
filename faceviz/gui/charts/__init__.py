"""The window's one chart system: `figures.charts` values, drawn by pyqtgraph."""
