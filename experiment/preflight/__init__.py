"""`gazerig check`: test a rig before the participant arrives."""
