"""`analyze`: which steps run, where, and what is kept from the last run."""
