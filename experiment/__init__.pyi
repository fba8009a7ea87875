from .runner import Outcome as Outcome
from .session import Session as Session
from .status import Status as Status
from .status import session_status as session_status
from .status import study_status as study_status
from .study import Trial as Trial
from .trackers.eyelink.fetch import fetch_edf as fetch_edf
