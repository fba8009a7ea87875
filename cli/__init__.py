"""The gazerig command."""
