"""The operator console: a web page served by a process of its own."""
