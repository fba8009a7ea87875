"""What a synthetic person thinks of a picture."""

import math

import numpy as np

from gazerig.hardware_sim.chance import Dice
from gazerig.hardware_sim.interest import defects_of, look_of
from gazerig.hardware_sim.traits import Traits
from gazerig.stimuli.sets import Stimulus

_FLAT_GRAIN = 0.002


def visible_quality(stimulus: Stimulus) -> float:
    """From 0 to 1, the same for everyone.

    A synthesis loses by planted defects, and by colours or sharpness unlike its input's. A picture
    with no input loses by blur. None of these is a measure that the analysis fits to ratings.
    """
    look = look_of(stimulus.path)
    if stimulus.input_path:
        model = look_of(stimulus.input_path)
        colour = float(np.abs(look.deciles - model.deciles).mean())
        sharpness = abs(math.log((look.grain + _FLAT_GRAIN) / (model.grain + _FLAT_GRAIN)))
        flaws = 10 * colour + 1.5 * sharpness
    else:
        flaws = 0.008 / (look.grain + _FLAT_GRAIN)
    flaws += 0.45 * sum(defect.strength for defect in defects_of(stimulus))
    return math.exp(-flaws)


def give_rating(quality: float, steps: int, traits: Traits, draw: Dice) -> tuple[int, float]:
    """A rating from 1 to `steps`, and the seconds it took: longer for a middling picture."""
    felt = 0.5 + traits.rating_gain * 0.9 * (quality - 0.5) + traits.rating_bias
    felt += draw.gauss(0, traits.rating_noise)
    rating = min(max(math.ceil(felt * steps), 1), steps)
    return rating, 0.3 + draw.skewed(traits.response_s * (1 - 0.6 * abs(quality - 0.5)), 0.4)
