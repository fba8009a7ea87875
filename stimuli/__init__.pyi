from .pictures import load_picture as load_picture
from .sets import Stimulus as Stimulus
from .sets import StimulusSet as StimulusSet
from .sets import load_stimuli as load_stimuli
