"""The peer of Eckart's command line: what a user would write with Polars and scikit-learn.

It takes the arguments that `contenders.command` passes, and imports only what each job needs.
"""

import json
import sys

import numpy as np

job, file, _, value, _ = sys.argv[1:]
if file.endswith(".csv"):
    import polars

    table = polars.read_csv(file).to_numpy()
else:
    table = np.load(file)

if job == "pca":
    from sklearn.decomposition import PCA

    # The default would often be the randomized solver, whose answer is too rough to count.
    solver = "covariance_eigh" if len(table) >= table.shape[1] else "full"
    model = PCA(int(value), svd_solver=solver).fit(table)
    report = {"singular_values": model.singular_values_, "components": model.components_}
else:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression().fit(table, np.load(value))
    report = {"coefficients": model.coef_, "intercept": model.intercept_}
print(json.dumps({key: entry.tolist() for key, entry in report.items()}))
