from .errors import GazerigError as GazerigError
from .geometry import Screen as Screen
from .hdf5 import load_session as load_session
from .hdf5 import save_session as save_session
from .recording import Recording as Recording
from .recovery import find_sessions as find_sessions
from .rig import Rig as Rig
from .rig import load_rig as load_rig
