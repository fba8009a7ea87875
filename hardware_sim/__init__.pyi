from .device import Device as Device
from .models import EYELINK as EYELINK
from .models import T120 as T120
from .models import DeviceModel as DeviceModel
from .participant import Participant as Participant
from .sim_tracker import SimTracker as SimTracker
