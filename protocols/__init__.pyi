from .demo import run_demo as run_demo
from .launching import Options as Options
from .loading import load_protocol as load_protocol
from .piloting import Pilot as Pilot
from .piloting import run_pilot as run_pilot
from .running import resume_session as resume_session
from .running import run_session as run_session
from .scaffold import init_study as init_study
