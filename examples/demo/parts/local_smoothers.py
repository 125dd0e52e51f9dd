"""The progress of diabetes (Efron and others 2004) and carbon dioxide at Mauna Loa (Keeling and Whorf 2004)"""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.datasets import load_diabetes
from statsmodels.datasets import co2

import nns_rs as nns


def run(folder: Path) -> None:
    figure, (top, bottom) = plt.subplots(2, 3, figsize=(14, 7.5), layout="constrained")
    patients, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    progress = progress.rename("progress in a year")
    for fit, ax in zip((nns.loess, nns.kernel_regression, nns.regression_tree), top, strict=True):
        model = fit(patients.bmi, progress)
        print(model)
        model.plot(ax)

    search = nns.npmr(patients, progress)
    print(f"Of {patients.shape[1]} measurements NPMR keeps these, with a leave-one-out r2 of {search.cv_r2:.2f}:")
    print(search.to_frame().iloc[search.selected].round(2))
    nns.kernel_density(progress).plot(bottom[0])
    nns.kernel_density(patients[["bmi", "bp"]]).plot(bottom[1])

    weekly = co2.load_pandas().data.co2.loc["1962":"1965"].dropna().rename("CO₂ (ppm)")
    years = (weekly.index.to_series().dt.dayofyear / 366 + weekly.index.year).rename("year")
    process = nns.gaussian_process(years, weekly)
    print(f"Across the gap in the record of 1964: {process}")
    process.plot(bottom[2])
    figure.savefig(folder / "local-smoothers.png")
    plt.close(figure)
