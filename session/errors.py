"""The error that users are meant to read."""


class GazerigError(Exception):
    """Bad input or a fault outside the program. The message names the cause and the remedy."""
