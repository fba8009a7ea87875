"""The adapter for an SR Research EyeLink, through pylink."""
