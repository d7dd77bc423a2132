"""The quickest script for continuous scores of several systems on clustered prompts.

irrCAC gives κ and AC1 on five bins, though its intervals ignore the clusters. α is NumPy's, since
evalica's needs a table of all pairs of distinct scores. statsmodels gives each system's mean and
each difference, with cluster-robust intervals.
"""

import json
import sys

import duckdb
import numpy as np
import pandas as pd
from irrCAC.raw import CAC
from statsmodels.regression.linear_model import OLS

AXES = "ACDR"
SCORES = f"STRUCT({', '.join(f'{axis} DOUBLE' for axis in AXES)})"
IDS = ("item", "system", "judge", "cluster")

calls = duckdb.execute(
    f"SELECT {', '.join(IDS)}, scores.* FROM read_json(?, columns=?)",
    [sys.argv[1], dict.fromkeys(IDS, "VARCHAR") | {"scores": SCORES}],
).fetchnumpy()
item, system, judge, cluster = (pd.factorize(calls[name])[0] for name in IDS)
output = pd.factorize(item * (system.max() + 1) + system)[0]
scores = np.full((len(AXES), output.max() + 1, judge.max() + 1), np.nan)
scores[:, output, judge] = [np.ma.filled(calls[axis], np.nan) for axis in AXES]
system_of, cluster_of = np.zeros((2, output.max() + 1), int)
system_of[output], cluster_of[output] = system, cluster
each = np.eye(system.max() + 1)
a, b = np.triu_indices(len(each), 1)

found: dict = {"kappa": [], "ac1": [], "alpha": [], "score": [], "intervals": []}
for table in scores:
    agreement = CAC(pd.DataFrame(np.minimum(np.floor(table * 5 + 1e-9), 4)), digits=12)
    for name, method in (("kappa", agreement.fleiss), ("ac1", agreement.gwet)):
        estimate = method()["est"]
        found[name].append(estimate["coefficient_value"])
        found["intervals"].append(estimate["confidence_interval"])
    found["alpha"].append(1 - table.var(axis=1, ddof=1).mean() / table.var(ddof=1))
    means = OLS(table.mean(axis=1), each[system_of])
    fit = means.fit(cov_type="cluster", cov_kwds={"groups": cluster_of})
    found["score"] += sorted(fit.params, reverse=True)
    found["intervals"] += fit.t_test(np.vstack([each, each[a] - each[b]])).conf_int().tolist()
found["r"] = np.corrcoef(np.nanmean(scores, axis=2))[np.triu_indices(len(AXES), 1)].tolist()
found["mean"] = [(4 * np.nanvar(scores, axis=2)).max(axis=0).mean()]
print(json.dumps(found))
