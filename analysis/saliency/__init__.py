"""Predict where people look in a picture, and its VAC, with no experiment."""
