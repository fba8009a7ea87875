"""Textures and 3D objects made from formulas, so that the built-in sets need no data files."""
