"""A strict stand-in for tobii-research 1.11: a native layer, and a Python layer over it."""
