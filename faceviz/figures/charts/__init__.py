"""Charts as plain values, and their drawing for print."""
