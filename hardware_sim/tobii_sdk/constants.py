"""The SDK's constants and errors, under its names. A contract test holds them to the real one."""

EYETRACKER_GAZE_DATA = "eyetracker_gaze_data"
EYETRACKER_TIME_SYNCHRONIZATION_DATA = "eyetracker_time_synchronization_data"
EYETRACKER_STREAM_ERRORS = "eyetracker_stream_errors"
EYETRACKER_USER_POSITION_GUIDE = "eyetracker_user_position_guide"
EYETRACKER_NOTIFICATION_CONNECTION_LOST = "eyetracker_notification_connection_lost"
EYETRACKER_NOTIFICATION_CONNECTION_RESTORED = "eyetracker_notification_connection_restored"
EYETRACKER_NOTIFICATION_GAZE_OUTPUT_FREQUENCY_CHANGED = (
    "eyetracker_notification_gaze_output_frequency_changed"
)
CALIBRATION_STATUS_SUCCESS = "calibration_status_success"
CALIBRATION_STATUS_FAILURE = "calibration_status_failure"
VALIDITY_VALID_AND_USED = "validity_valid_and_used"
VALIDITY_VALID_BUT_NOT_USED = "validity_valid_but_not_used"
VALIDITY_INVALID_AND_NOT_USED = "validity_invalid_and_not_used"

# As in the real SDK, they share no base but Exception.
ERRORS: dict[str, type[Exception]] = {
    name: type(f"EyeTracker{name}Error", (Exception,), {})
    for name in (
        *("ConnectionFailed", "DisplayAreaNotValid", "FeatureNotSupported", "Internal", "License"),
        *("InvalidOperation", "OperationFailed", "SavedLicenseFailedToApply", "Unavailable"),
    )
}
