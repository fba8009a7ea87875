"""Views of 3D models, drawn on the CPU with no display or graphics library."""
