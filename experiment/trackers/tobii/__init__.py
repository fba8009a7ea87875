"""The adapter for a Tobii T120, through tobii-research 1.11."""
