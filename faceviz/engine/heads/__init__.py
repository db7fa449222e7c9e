"""Seeded 3-D heads, rendered at any yaw with exact points.

Head space is in millimetres: x to the image's right at frontal, y up from the eye line, and z
forward from the ears. Every surface is a grid of vertices whose rows run down and whose columns
run to the right when it is seen from outside.
"""
