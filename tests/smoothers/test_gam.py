"""The additive model against mgcv, and its special terms and cases."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

import nns_rs as nns
from basis_support import DIGITS, R, sample

DATA = pd.DataFrame(R["table"])
X = DATA[["a", "b", "c", "g"]]
AS_IN_R = {
    "gaussian": dict(y=DATA.normal),
    "weighted": dict(y=DATA.normal, weights=DATA.w, offset=DATA.o),
    "binary": dict(y=DATA.binary, family="binomial"),
    "proportions": dict(y=DATA.successes / DATA.w, family="binomial", weights=DATA.w, offset=DATA.o),
    "counts": dict(y=DATA["count"], family="poisson", offset=DATA.o),
}


def test_worked_example():
    model = nns.gam(*DIGITS)
    band = model.confidence_interval(4.5)
    assert_allclose([*band.mean, *band.se, model.edf], [3.904, 0.780, 2.025], atol=5e-4)


@pytest.mark.parametrize("name", AS_IN_R)
def test_it_matches_mgcv(name):
    model = nns.gam(X, basis_size=[12, 8], linear=["c"], categorical=["g"], **AS_IN_R[name])
    band, effect = model.confidence_interval(X[:8]), model.effect("a", X.a[:8])
    ours = dict(mean=band.mean, se=band.se, effect=effect.mean, effect_se=effect.se)
    ours |= dict(fitted=model.fitted[:8], term_edf=model.term_edf[:2])
    for field, expected in R[name].items():
        assert_allclose(ours[field] if field in ours else getattr(model, field), expected, 1e-4, 1e-5, err_msg=field)


@pytest.mark.parametrize(("name", "family"), [("proportions", families.Binomial), ("counts", families.Poisson)])
def test_slopes_alone_match_a_generalised_linear_model(name, family):
    given = AS_IN_R[name]
    model = nns.gam(X, linear=["a", "b", "c"], **given)
    design = np.c_[np.ones(len(X)), X]
    peer = GLM(given["y"], design, family(), offset=DATA.o, var_weights=given.get("weights")).fit(tol=1e-13)
    ours, theirs = model.confidence_interval(X, offset=DATA.o), peer.get_prediction(design, offset=DATA.o.to_numpy())
    assert_allclose(np.c_[ours.lower, ours.upper], theirs.conf_int(), rtol=1e-6)
    assert (model.term_kinds, model.sigma) == (("linear",) * 4, 1)
    assert model.aic == pytest.approx(10 - 2 * model.log_likelihood)
    with pytest.raises(ValueError, match="only the Gaussian"):
        model.predict_interval(X)


def test_effects_sum_to_zero_and_add_up_to_the_fit():
    x = X.assign(g=X.g.map({0: "low", 1: "mid", 2: "high"}))
    model = nns.gam(x, DATA.normal, linear="c", weights=DATA.w, offset=DATA.o)
    effects = np.array([model.effect(column, x[column]).mean for column in x])
    assert_allclose(effects.sum(axis=1), 0, atol=1e-10)
    assert_allclose(DATA.o + model.intercept + effects.sum(axis=0), model.fitted, atol=1e-12)
    assert_allclose(model.predict(x, offset=DATA.o), model.fitted)
    assert_allclose(model.predict(x, offset=2), model.predict(x) + 2)
    assert model.to_frame().kind.tolist() == ["smooth", "smooth", "linear", "categorical"]
    assert model.fitted_frame().g.tolist() == x.g.tolist()
    assert [label.get_text() for label in model.plot(column="g").get_xticklabels()] == ["high", "low", "mid"]
    assert model.plot(column=0).get_xlabel() == "a"
    with pytest.raises(ValueError, match="'other'"):
        model.predict(x[:1].assign(g="other"))


def test_straight_lines_that_fit_exactly_are_the_fit():
    y = 3 + X @ [1, -2, 0.5, 1]
    model = nns.gam(X, y)
    assert_allclose(model.term_edf, 1)
    assert (model.deviance, model.deviance_explained, model.sigma, model.log_likelihood) == (0, 1, 0, np.inf)
    assert_allclose(model.predict([9, 9, 9, 9]), 7.5)


def test_a_curve_without_noise_is_followed_closely():
    assert np.abs(nns.gam(X[["a", "c"]], np.sin(2 * np.pi * X.a) + X.c).residuals).max() < 1e-3


def test_more_coefficients_than_rows():
    model = nns.gam(X[["a", "b", "c"]][:15], DATA.normal[:15], basis_size=12)
    assert 4 <= model.edf + 1e-9 < 15
    assert np.isfinite(model.confidence_interval([0.5, 0, 0.5]).upper).all()


@pytest.mark.parametrize("outlier", [1e3, -1e6])
def test_an_outlier_in_x_leaves_the_rest_of_the_curve_alone(outlier):
    x, y, _ = sample(400)
    assert_allclose(nns.gam(np.r_[x, outlier], np.r_[y, 0]).predict(x), nns.gam(x, y).fitted, atol=0.08)


@pytest.mark.parametrize("y", [X.a > 0.5, (X.a - 0.5).abs() < 0.25, X.a > 2, DATA.binary * (X.g > 0)])
def test_separation_warns_and_stays_finite(y):
    with pytest.warns(RuntimeWarning, match="separation"):
        model = nns.gam(X[["a", "g"]], y, family="binomial", categorical=["g"])
    band = model.confidence_interval(X)
    assert np.all((band.lower >= 0) & (band.upper <= 1))
    assert np.abs(model.residuals[X.g == 0]).mean() < 0.01


@pytest.mark.parametrize("scale", [0.05, 1e9])
def test_rare_and_huge_counts(scale):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 4000)
    truth = scale * np.exp(2 * np.sin(2 * np.pi * x))
    model = nns.gam(x, rng.poisson(truth), family="poisson")
    assert np.abs(np.log(model.fitted / truth)).mean() < max(0.06 / scale**0.5, 1e-4)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_bands_of_other_families_cover(family):
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        x = rng.uniform(0, 1, (400, 2))
        eta = np.sin(6 * x[:, 0]) + x[:, 1]
        truth = expit(eta) if family == "binomial" else np.exp(eta)
        y = rng.binomial(1, truth) if family == "binomial" else rng.poisson(truth)
        band = nns.gam(x, y, family=family, basis_size=10).confidence_interval(x)
        covered.append(np.mean((band.lower <= truth) & (truth <= band.upper)))
    assert 0.92 < np.mean(covered) < 0.985


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X.assign(k=1.0), {}, "'k' of x is constant"),
        (X.assign(k=2 * X.a - X.b), {}, "'k' of x is collinear"),
        (X.assign(k=range(300)), dict(categorical=["k"]), "at least 304"),
        (X, dict(family="binomial"), "proportion"),
        (X, dict(family="poisson"), "count"),
        (X, dict(basis_size=[5, 5]), "4 columns or 3 smooths"),
        (X, dict(linear=["g"], categorical=["g"]), "cannot be linear"),
        (np.random.default_rng(0).normal(size=(300, 11)), dict(basis_size=200), "over 2000 coefficients"),
    ],
)
def test_refusals_name_the_cause(x, options, message):
    with pytest.raises(ValueError, match=message):
        nns.gam(x, DATA.normal, **options)
