"""Adapters: they translate a vendor's SDK into batches of samples, and nothing more."""
