"""A strict stand-in for pylink and the EyeLink Host PC behind it."""
