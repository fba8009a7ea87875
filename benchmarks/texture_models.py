"""SONFIN on two standard problems, and whether the texture models recover planted defects.

python benchmarks/texture_models.py [--seeds 2 3 4]

Each seed plants its own 44 pairs and simulates its own 18 people.
"""

import argparse
import runpy
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.sonfin import SonfinRegressor
from gazerig.analysis.texture import TextureSettings
from gazerig.analysis.texture.attention import learn_attention
from gazerig.analysis.texture.study import Study, load_study
from gazerig.analysis.texture.validation import validate
from gazerig.protocols import run_pilot
from gazerig.stimuli import load_defects, plant_defects


def standard_problems() -> None:
    problems = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/sonfin_problems.py"))
    for name in ("plant", "mackey_glass"):
        x, y, test_x, test_y = problems[name]()
        models = [SonfinRegressor(random_state=seed).fit(x, y) for seed in range(20)]
        errors = [np.sqrt(np.mean((model.predict(test_x) - test_y) ** 2)) for model in models]
        rules = [model.n_rules_ for model in models]
        print(
            f"{name}, 20 seeds: test RMSE median {np.median(errors):.4f}, worst {max(errors):.4f}; "
            f"{min(rules)}-{max(rules)} rules"
        )


def peaks_at_defects(study: Study, stimuli: Path) -> int:
    defects, found = load_defects(stimuli).groupby("stimulus"), 0
    for pair in study.pairs:
        own = defects.get_group(pair.stimulus.name)
        y, x = 10 * np.array(np.unravel_index(pair.error.argmax(), pair.error.shape))
        found += (np.hypot(own["x_px"] - x, own["y_px"] - y) <= own["radius_px"]).any()
    return found


def recovery(seed: int, folder: Path) -> pd.DataFrame:
    stimuli, settings = plant_defects(folder / "set", seed=seed), TextureSettings()
    run_pilot("textures", participants=18, out=folder / "sessions", stimuli=stimuli, seed=seed)
    with open_workers() as workers:
        raw = load_study(folder / "sessions", stimuli=stimuli, settings=settings, workers=workers)
        study, start = raw.normalised(), time.process_time()
        learn_attention("psi", study.pairs[::2], TextureSettings(repeats=1))
        took = time.process_time() - start
        print(
            f"Seed {seed}: 2200 samples train in {took:.2f} s of CPU; the error peaks in a defect "
            f"in {peaks_at_defects(raw, stimuli)} of {len(raw.pairs)} pairs",
            flush=True,
        )
        tables = []
        for name, variant, tests in (
            ("normalised", study, ["new_texture", "new_subject", "new_input"]),
            ("raw", raw, ["new_texture", "new_input"]),
            ("shuffled", study.shuffled(seed), ["new_texture"]),
        ):
            result = validate(variant, settings, workers=workers, seed=seed, tests=tests)
            table = result.attention_means().join(result.rating_errors())
            tables.append(table.assign(errors=name).set_index("errors", append=True))
    return pd.concat(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3, 4])
    seeds = parser.parse_args().seeds
    standard_problems()
    tables = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            tables.append(recovery(seed, Path(folder)))
    table = pd.concat(tables)
    table["error_ratio"] = table["predicted_fixation_model"] / table["constant"]
    rows = table.groupby(["errors", "test"], sort=False)
    means = rows.mean().assign(worst_ratio=rows["error_ratio"].max())
    print("Percentile rates (%), then rating errors; means over the seeds")
    print(means.round(2).T.to_string())


if __name__ == "__main__":
    main()
