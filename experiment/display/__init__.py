"""The participant's screen and keyboard: a PsychoPy window, or none."""
