"""The quickest script that existing tools allow: DuckDB, NumPy, irrCAC and evalica."""

import json
import sys

import duckdb
import evalica
import numpy as np
import pandas as pd
from irrCAC.raw import CAC

AXES = "ACDR"
SCORES = f"STRUCT({', '.join(f'{axis} DOUBLE' for axis in AXES)})"

columns = {"item": "VARCHAR", "judge": "VARCHAR", "scores": SCORES}
calls = duckdb.execute(
    "SELECT item, judge, scores.* FROM read_json(?, columns=?)", [sys.argv[1], columns]
).fetchnumpy()
item, judge = (pd.factorize(calls[name])[0] for name in ("item", "judge"))
scores = np.full((len(AXES), item.max() + 1, judge.max() + 1), np.nan)
scores[:, item, judge] = [np.ma.filled(calls[axis], np.nan) for axis in AXES]

found: dict = {"kappa": [], "ac1": [], "alpha": [], "intervals": []}
for table in map(pd.DataFrame, scores):
    agreement = CAC(table, digits=12)
    for name, method in (("kappa", agreement.fleiss), ("ac1", agreement.gwet)):
        estimate = method()["est"]
        found[name].append(estimate["coefficient_value"])
        found["intervals"].append(estimate["confidence_interval"])
    found["alpha"].append(evalica.alpha(table.T, distance="interval").alpha)
found["r"] = np.corrcoef(np.nanmean(scores, axis=2))[np.triu_indices(len(AXES), 1)].tolist()
found["mean"] = [(4 * np.nanvar(scores, axis=2)).max(axis=0).mean()]
print(json.dumps(found))
