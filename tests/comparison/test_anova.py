import itertools

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nns_rs as nns
from support import assert_identical, assert_interruptible

X, Y = np.array([1.0, 2, 4, 7, 11]), np.array([2.0, 3, 5, 9, 10, 14])
groups = st.lists(st.lists(st.integers(-20, 20), min_size=2, max_size=12).map(np.array), min_size=2, max_size=4)
choices = st.fixed_dictionaries(
    dict(compare=st.sampled_from(["distributions", "centers"]), center=st.sampled_from(["mean", "median"]))
)


def certainty(*samples, **options):
    return nns.anova(*samples, level=None, **options).certainty


def test_worked_example():
    result = nns.anova(X, Y, seed=0)
    assert result.statistic == result.certainty == pytest.approx(0.168307541, abs=1e-9)
    assert result.grand == pytest.approx(68 / 11)
    assert result.cdf == pytest.approx([0.671957672, 0.371541502], abs=1e-9)
    assert result.centers == pytest.approx([5, 43 / 6])
    assert result.effect == pytest.approx(13 / 6)
    assert (result.pvalue, result.robust, result.names) == (None, None, None)
    assert result.quartiles[0].tolist() == X.tolist()
    assert certainty(X, Y, compare="centers") == pytest.approx(0.288150522, abs=1e-9)
    assert certainty(X, Y, center="median") == pytest.approx(0.224419233, abs=1e-9)


@pytest.mark.parametrize("medians", [False, True])
@pytest.mark.parametrize("means_only", [False, True])
def test_matches_the_reference(rng, means_only, medians):
    samples = [rng.normal(0.1 * j, 1 + 0.1 * j, 40 + 7 * j) for j in range(4)]
    ours = dict(compare="centers" if means_only else "distributions", center="median" if medians else "mean")
    theirs = dict(means_only=means_only, medians=medians, confidence_interval=None)
    pair, expected = nns.anova(*samples[:2], **ours), reference.nns_anova(*samples[:2], **theirs)
    keys = ["Certainty", "Grand_Statistic", "Control", "Treatment", "Control_CDF", "Treatment_CDF"]
    assert [pair.certainty, pair.grand, *pair.centers, *pair.cdf] == pytest.approx(
        [expected[k] for k in keys], abs=1e-6
    )
    result = nns.anova(*samples, **ours)
    assert result.certainty == pytest.approx(reference.nns_anova(samples, **theirs)["Certainty"], abs=1e-6)
    assert result.pairwise == pytest.approx(reference.nns_anova(samples, pairwise=True, **theirs), abs=1e-6)
    assert (result.effect, result.lower, result.upper) == (None, None, None)


def test_where_the_reference_fails():
    for same in ((X * 1e-9, Y * 1e-9), (X + 1e9, Y + 1e9), ({"x": X, "y": Y},)):
        assert certainty(*same) == pytest.approx(0.168307541, abs=1e-9)
    assert certainty([3, 3, 3], [3, 3, 3]) == pytest.approx(4 / 9)
    assert certainty([0.3] * 3, [0.1 + 0.2] * 3) == pytest.approx(4 / 9)
    tied = [1, 2, 2, 2, 3] * 20
    assert certainty(tied, tied, compare="centers", center="median") == pytest.approx(0.9801)
    robust = nns.anova(np.arange(4.5, 100, 10), np.arange(100), robust=True, seed=0).robust
    assert 0.5 < robust.certainty < 0.7


def test_a_pair_is_scored_alone_beside_a_huge_group():
    assert nns.anova(1e15 * Y, X * 1e-3, Y * 1e-3).pairwise[1, 2] == pytest.approx(0.168307541, abs=1e-9)


@given(groups, choices, st.sampled_from([-3.0, 0.25, 1e-12]), st.integers(-1000, 1000))
def test_units_and_the_order_of_groups_do_not_matter(samples, options, scale, shift):
    result = nns.anova(*samples, level=None, **options)
    moved = [scale * (sample + shift) for sample in reversed(samples)]
    assert certainty(*moved, **options) == pytest.approx(result.certainty, abs=1e-9)
    assert 0 <= result.certainty < 1
    for i, j in itertools.permutations(range(len(samples)), 2):
        assert result.pairwise[i, j] == pytest.approx(certainty(samples[i], samples[j], **options), abs=1e-12)


@given(groups, choices)
def test_the_order_of_rows_does_not_matter(samples, options):
    options |= dict(robust=True, resamples=20, permutations=20, seed=3)
    assert_identical(nns.anova(*samples, **options), nns.anova(*[sample[::-1] for sample in samples], **options))


@given(groups, choices)
def test_a_sample_against_itself_and_against_a_far_one(samples, options):
    x = samples[0]
    assert certainty(x, x, **options) == pytest.approx((1 - 1 / len(x)) ** 2)
    assert certainty(x, x + 1000, **options) == 0


@pytest.mark.parametrize(("center", "n"), [("mean", 7), ("mean", 4500), ("median", 40), ("median", 41)])
def test_bounds_match_plain_resampling(rng, center, n):
    x, y = rng.exponential(size=n), rng.normal(size=n + 1)
    count, centre = (20_000 if n < 100 else 1500), getattr(np, center)
    first, second = (centre(rng.choice(v, (count, len(v))), axis=1) for v in (x, y))
    result = nns.anova(x, y, center=center, level=0.8, resamples=20_000, seed=1)
    lower, upper = np.quantile(second, [0.1, 0.9]) - np.quantile(first, [0.9, 0.1])
    assert (result.lower, result.upper) == pytest.approx((lower, upper), abs=0.04 * (upper - lower))


def test_one_sided_bounds():
    both = nns.anova(X, Y, level=0.9, permutations=50, seed=1)
    above, below = (nns.anova(X, Y, alternative=side, permutations=50, seed=1) for side in ("greater", "less"))
    assert (above.lower, above.upper) == (pytest.approx(both.lower), np.inf)
    assert (below.lower, below.upper) == (-np.inf, pytest.approx(both.upper))
    assert above.pvalue == below.pvalue == both.pvalue
    unbounded = nns.anova(X, Y, level=None)
    assert (unbounded.effect, unbounded.lower, unbounded.upper) == (both.effect, None, None)


@pytest.mark.parametrize("center", ["mean", "median"])
def test_bounds_cover(rng, center):
    results = [
        nns.anova(*rng.normal([[0], [1]], size=(2, 40)), center=center, resamples=300, seed=rng) for _ in range(600)
    ]
    assert np.mean([result.lower <= 1 <= result.upper for result in results]) > 0.975


@pytest.mark.parametrize("n", [12, 4200])
def test_robust_samples_match_plain_resampling(rng, n):
    samples = [rng.normal(size=n), rng.normal(size=n + 5), rng.normal(size=n)]
    robust = nns.anova(*samples, robust=True, level=None, resamples=500, seed=2).robust
    plain = [certainty(*[rng.choice(sample, len(sample)) for sample in samples]) for _ in range(300)]
    assert stats.ks_2samp(robust.samples, plain).pvalue > 0.01
    assert robust.certainty == pytest.approx(nns.gravity(robust.samples))
    assert [robust.lower, robust.upper] == pytest.approx(np.quantile(robust.samples, [0.025, 0.975]))


def test_pvalue_matches_all_deals():
    pool, observed = np.concatenate([X, Y]), certainty(X, Y)
    deals = [certainty(pool[list(c)], np.delete(pool, c)) for c in itertools.combinations(range(11), 5)]
    pvalue = nns.anova(X, Y, permutations=20_000, seed=0).pvalue
    assert pvalue == pytest.approx(np.mean(np.array(deals) <= observed + 1e-12), abs=0.01)


def test_size_and_power(rng):
    def rejects(shift):
        samples = [rng.normal(size=30), rng.normal(size=40), rng.normal(shift, size=35)]
        return nns.anova(*samples, permutations=99, seed=rng).pvalue <= 0.05

    assert 0.03 < np.mean([rejects(0) for _ in range(1000)]) < 0.07
    assert np.mean([rejects(1) for _ in range(100)]) > 0.85


def test_names_and_gaps():
    frame = pd.DataFrame({"control": [*X, np.nan], "treated": Y})
    for given_groups in ([frame], [frame["control"], frame["treated"]], [dict(frame)]):
        result = nns.anova(*given_groups, nan_policy="omit")
        assert (result.names, result.certainty) == (("control", "treated"), certainty(X, Y))
        assert result.to_frame().index.tolist() == ["control", "treated"]
        with pytest.raises(ValueError, match=r"'control'.*position 5"):
            nns.anova(*given_groups)
    assert nns.anova(frame["treated"][:3], frame["treated"][3:]).names is None


def test_refusals():
    for too_few in ([], [X], [{"x": X}], [X, [1.0]]):
        with pytest.raises(ValueError, match="at least"):
            nns.anova(*too_few)
    with pytest.raises(TypeError, match="separate arguments"):
        nns.anova([X, X + 1])
    with pytest.raises(ValueError, match="level"):
        nns.anova(X, Y, level=95)


def test_ctrl_c(rng):
    assert_interruptible(lambda: nns.anova(rng.normal(size=(10_000, 2)), permutations=10**6))


def test_an_effect_beyond_float64_is_refused():
    with pytest.raises(ValueError, match="too large for float64"):
        nns.anova([1e308, 1.5e308, 1.2e308], [-1e308, -1.5e308, -1.1e308])
