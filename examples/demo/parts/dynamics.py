"""The geometry of the yearly sunspot numbers, 1700 to 2008 (NOAA, through statsmodels), beside the Lorenz attractor"""

from pathlib import Path

import matplotlib.pyplot as plt
from statsmodels.datasets import sunspots

import nns_rs as nns


def run(folder: Path) -> None:
    activity, lorenz = sunspots.load_pandas().data["SUNACTIVITY"], nns.lorenz(10_000)[:, 0]
    figure, rows = plt.subplots(2, 3, figsize=(13, 7.5), layout="constrained")
    for (name, x, dt), axes in zip((("Sunspots", activity, 1), ("Lorenz", lorenz, 0.01)), rows, strict=True):
        embedding, divergence = nns.embedding_dimension(x), nns.lyapunov_exponent(x, dt=dt)
        print(
            f"{name}: embedding dimension {embedding.dimension}, prediction error {nns.prediction_error(x):.2f}, "
            f"sample entropy {nns.sample_entropy(x):.2f}, Lyapunov exponent {divergence.exponent:.2f}"
        )
        axes[0].plot(*nns.embed(x, dimension=2, delay=embedding.delay).T, linewidth=0.5)
        axes[0].set(xlabel="x[t]", ylabel=f"x[t + {embedding.delay}]", title=name)
        embedding.plot(axes[1])
        divergence.plot(axes[2])
    figure.savefig(folder / "dynamics.png")
    plt.close(figure)
