"""How well each saliency model predicts gaze on photographs that no shipped head was fitted on.

    python benchmarks/saliency_accuracy.py SCENES_FOLDER --out DIR

The folder holds the OSIE data set as `images/` and `fixations.csv`. The figures are those of
docs/prediction.md.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from gazerig.analysis import predict
from gazerig.analysis.saliency import models
from gazerig.analysis.saliency.refitting import HOLD_OUT_EVERY
from gazerig.stimuli.pictures import file_hash

PX_PER_DEG = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    held_out = sorted((args.scenes / "images").glob("*.jpg"))[::HOLD_OUT_EVERY]
    fitted = {it for name in models.DEEP for it in models.load_model(name, []).fitted_on}
    if any(file_hash(path)[: models.HASH_CHARS] in fitted for path in held_out):
        raise SystemExit("A head was fitted on some of these pictures: is the folder complete?")

    gaze = pd.read_csv(args.scenes / "fixations.csv")
    with tempfile.TemporaryDirectory() as folder:
        for path in held_out:
            shutil.copy(path, folder)
        table = Path(folder) / "fixations.csv"
        gaze[gaze["image"].isin([path.name for path in held_out])].to_csv(table, index=False)
        result = predict(folder, out=args.out, model="all", fixations=table, px_per_deg=PX_PER_DEG)

    scores = result.table1.dropna(subset="nss").dropna(axis=1, how="all").set_index("model")
    by_model = result.models.eval("bias = vac - measured_vac").groupby("model")
    scores = scores.assign(vac_bias=by_model["bias"].mean(), nss_error=by_model["nss"].sem())
    print(scores.drop(columns="objects").to_string(float_format="{:.3f}".format, na_rep="-"))


if __name__ == "__main__":
    main()
