"""Other software's recordings, as ordinary sessions."""
