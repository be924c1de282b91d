"""ArviZ's own functions on an export and on a saved file. `make test-arviz1` runs these under ArviZ 1.x."""

import arviz
import matplotlib
import numpy as np
import pytest

from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import fit
from gramzoo.models import BayesianHMM
from gramzoo.storage import save

pytestmark = pytest.mark.filterwarnings("ignore")
matplotlib.use("agg")

CORPUS = synthetic(150)
OLD = arviz.__version__.startswith("0.")


@pytest.fixture(scope="module", params=["in memory", "from the file"])
def exports(request, tmp_path_factory):
    results = {f"{states} states": fit(BayesianHMM(states), CORPUS, steps=400) for states in (1, 8)}
    if request.param == "in memory":
        return results, {name: result.to_arviz() for name, result in results.items()}
    folder = tmp_path_factory.mktemp("runs")
    for name, result in results.items():
        save(result, folder / name)
    return results, {name: arviz.from_netcdf(str(folder / name / "posterior.nc")) for name in results}


def test_summaries(exports):
    result, exported = (part["8 states"] for part in exports)
    assert set(arviz.summary(exported).index) == {"log_joint", "occupied_states", "effective_states"}
    assert float(arviz.rhat(exported)["log_joint"]) > 0.99
    assert 1 < float(arviz.ess(exported)["log_joint"]) < 1000
    np.testing.assert_array_equal(exported.posterior["log_joint"][0], result.chains[0].history["log_joint"][200:])
    assert list(exported.posterior_tables["transition"]["next_tag"].values) == list(result.labels)


def test_loo_and_compare(exports):
    results, exported = exports
    loo = arviz.loo(exported["1 states"])
    # One state is a unigram model, whose leave-one-out likelihood is a little below the fitted one.
    fitted = (
        results["1 states"]
        .values["emission"][0, results["1 states"].inventory.words.encode(CORPUS.column("form"))]
        .sum()
    )
    assert fitted - 200 < (loo.elpd_loo if OLD else loo.elpd) < fitted - 20
    assert list(arviz.compare(exported).index) == ["8 states", "1 states"]


def test_plots(exports):
    for plot in (arviz.plot_trace, arviz.plot_rank):
        drawn = plot(exports[1]["8 states"])
        figure = np.ravel(drawn)[0].figure if OLD else drawn.viz["figure"].item()
        assert len(figure.axes) >= 3
