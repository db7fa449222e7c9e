"""The mathematics. Arrays in, arrays out: no Qt, files or printing."""
