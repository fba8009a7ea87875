from .adaptive import label_adaptive as label_adaptive
from .clearview import label_clearview as label_clearview
from .detect import DETECTORS as DETECTORS
from .detect import detect_events as detect_events
from .eyelink import label_eyelink as label_eyelink
from .labels import Label as Label
from .stream import GazeStream as GazeStream
from .stream import gaze_stream as gaze_stream
