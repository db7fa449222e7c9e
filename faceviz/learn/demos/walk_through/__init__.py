"""The walk-through's demos. They show the pair that is open in the window, and elsewhere an example."""
