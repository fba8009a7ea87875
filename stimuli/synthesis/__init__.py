"""Texture synthesis by the four methods that the texture study compares."""
