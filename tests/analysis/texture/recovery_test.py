"""Planted defects, an 18-person simulated cohort, and whether the analysis finds what was planted.

The simulated people know the defects' places and strengths, and nothing of structural error.
Eight inputs keep it short; benchmarks/texture_models.py runs all eleven.
"""

import numpy as np
import pytest

from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.texture import TextureSettings
from gazerig.analysis.texture.study import load_study
from gazerig.analysis.texture.validation import validate
from gazerig.protocols import run_pilot
from gazerig.stimuli.defects import load_defects, plant_defects


# One test, so that a parallel run pilots the cohort once.
@pytest.mark.timeout(600)
def test_planted_defects_are_recovered(tmp_path):
    stimuli, settings = plant_defects(tmp_path / "set", inputs=8), TextureSettings()
    run_pilot("textures", participants=18, out=tmp_path / "sessions", stimuli=stimuli)
    with open_workers() as workers:
        raw = load_study(tmp_path / "sessions", stimuli=stimuli, settings=settings, workers=workers)
        study = raw.normalised()
        real, control, lone = (
            validate(it, settings, workers=workers, tests=["new_texture"])
            for it in (study, study.shuffled(0), raw)
        )
    assert len(study.pairs) == 32 and study.simulated

    peaks_at_a_defect = []
    defects = load_defects(stimuli).groupby("stimulus")
    for pair in study.pairs:
        own = defects.get_group(pair.stimulus.name)
        y, x = 10 * np.array(np.unravel_index(pair.error.argmax(), pair.error.shape))
        found = (np.hypot(own["x_px"] - x, own["y_px"] - y) <= own["radius_px"]).any()
        assert found or own["strength"].max() < 0.3, pair.stimulus.name
        peaks_at_a_defect.append(found)
    assert np.mean(peaks_at_a_defect) >= 0.9

    for measure, margin in (("percentile_rate", 5), ("auc", 0.03)):
        means = real.attention_means(measure)
        ours, rivals = means[["phi", "psi"]], means[["itti_koch", "centre"]]
        assert (ours.min(axis=1) > rivals.max(axis=1) + margin).all(), means
        means = control.attention_means(measure).loc["new_texture"]
        assert means[["phi", "psi"]].max() < means["centre"] + margin / 5, means

    models = ["user_fixation_model", "predicted_fixation_model"]
    errors = real.rating_errors()
    assert (errors[models].max(axis=1) <= errors["constant"] / 2).all(), errors
    errors = lone.rating_errors().loc["new_texture"]
    assert errors[models].max() < 0.7 * errors["constant"], errors
    errors = control.rating_errors().loc["new_texture"]
    assert errors[models].min() > 0.9 * errors["constant"], errors
