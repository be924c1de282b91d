"""Fits on real worker processes, which listen on loopback only."""

import os
import sys
import threading
from functools import cached_property
from itertools import count

import numpy as np
import pytest

from gramzoo.corpora import write
from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import SVI, Checkpoints, Gibbs, fit, rounds, shards
from gramzoo.inference.checkpoints import Shelf
from gramzoo.inference.cluster import connect, map_jobs
from gramzoo.models import BayesianHMM, ConvexMST
from gramzoo.storage import load
from support.fits import MODELS, TEXT, assert_same
from support.own_models import MixtureOfHMMs

distributed, psutil = pytest.importorskip("distributed"), pytest.importorskip("psutil")

BLOCKED, ROUNDING = Gibbs(collapsed=False), 1e-7
HMM = BayesianHMM(3)


@pytest.fixture(scope="module")
def client():
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "silence_logs": 60}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        connect(cluster.scheduler_address) as client,
    ):
        yield client


@pytest.fixture
def asked(monkeypatch):
    """The name and arguments of each call to a shard."""
    calls, submit = [], shards.submit

    def note(client, parcel, method, *arguments, worker):
        calls.append((method.__name__, arguments))
        return submit(client, parcel, method, *arguments, worker=worker)

    monkeypatch.setattr(shards, "submit", note)
    return calls


@pytest.mark.parametrize(
    ("model", "method", "question"),
    [
        ("hmm-revised", "em", "expected_counts"),
        ("hmm", SVI(batch_size=15), "expected_counts"),
        ("hmm", BLOCKED, "tally"),
        ("hmm", "cd", "tally"),
        ("dmv", "gibbs", "tally"),
        ("convex-mst", "cd", "best"),
        ("convex-mst", "gibbs", "tally"),
        ("tsg", "em", "expected_counts"),
        ("selective-sharing", "em", "charged"),
    ],
)
def test_a_sharded_fit_is_the_local_one(model, method, question, client, asked):
    options = {"steps": 4, "chains": 1}
    assert_same(fit(*MODELS[model], method, **options, client=client), fit(*MODELS[model], method, **options), ROUNDING)
    assert [name for name, _ in asked].count(question) >= 2 * 4


def test_a_shard_is_sent_only_the_cells_that_it_uses(client, asked):
    text = [[f"word{number}", "and", f"word{number + 1}"] for number in range(4000)]
    assert_same(fit(HMM, text, "em", steps=2, client=client), fit(HMM, text, "em", steps=2), ROUNDING)
    assert [len(arguments[0]["emission"]) for _, arguments in asked[-2:]] == [3 * 2002] * 2


@pytest.mark.parametrize(
    ("model", "corpus", "method"),
    [(*MODELS["hmm-revised"], "gibbs"), (MixtureOfHMMs(4), TEXT, "em"), (ConvexMST(variant="paper"), TEXT, "svi")],
    ids=["chains", "own restarts", "factorised"],
)
def test_whole_chains_on_workers_are_the_local_ones(model, corpus, method, client, asked):
    options = {"steps": 6, "chains": 3}
    assert_same(fit(model, corpus, method, **options, client=client), fit(model, corpus, method, **options), ROUNDING)
    assert not asked


def test_workers_report_progress_and_hand_over_checkpoints(client, tmp_path, monkeypatch):
    put, reported = Shelf.put, set()

    def interrupt(shelf, stage, chain, saved):
        put(shelf, stage, chain, saved)
        assert not saved.finished
        raise KeyboardInterrupt

    on_workers = rounds.Round.on_workers
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Shelf, "put", interrupt)
        patch.setattr(
            rounds.Round,
            "on_workers",
            lambda own, client: on_workers(
                rounds.Round(own.job, 0, own.shelf, 0.0, lambda chain, *_: reported.add(chain)), client
            ),
        )
        fit(HMM, TEXT, steps=600, client=client, checkpoints=Checkpoints(tmp_path))
    assert reported
    assert list(tmp_path.glob("*.checkpoint"))
    assert_same(fit(HMM, TEXT, steps=600, checkpoints=Checkpoints(tmp_path, resume=True)), fit(HMM, TEXT, steps=600))


def test_jobs_run_on_workers_and_their_errors_come_back(client):
    assert os.getpid() not in map_jobs(lambda _: os.getpid(), range(3), client)
    assert map_jobs(lambda pair: pair, [(len, "ab"), (1, 2)], client) == [(len, "ab"), (1, 2)]
    with pytest.raises(ValueError, match="no table 'nothing'"):
        fit(HMM, TEXT, steps=2, keep="nothing", client=client)


def test_a_class_that_workers_cannot_import_travels_or_is_refused(client):
    class Own:
        @cached_property
        def answer(self):
            return 42

    assert map_jobs(lambda own: own.answer, [Own()], client) == [42]
    with pytest.raises(ValueError, match="cannot be sent"):
        map_jobs(id, [threading.Lock()], client)


def test_the_commands_take_a_scheduler(client, gramzoo):
    write(synthetic(30), "text.conllu")
    shared = f"hmm text.conllu --states 3 --method em --scheduler {client.scheduler.address}"
    gramzoo(f"fit {shared} --steps 3 --out there")
    assert_same(load("there"), fit(HMM, synthetic(30), "em", steps=3), ROUNDING)
    assert "em " in gramzoo(f"compare {shared} --budget 0.02 --seeds 1 --out compared")


def test_without_dask_the_extra_is_named(gramzoo, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    gramzoo("fit hmm text.txt --states 2 --out run --scheduler inproc://unused", fails="pip install dask")


@pytest.mark.parametrize(("module", "chains", "moment"), [(shards, 1, 9), (rounds, 2, 1)], ids=["shards", "chains"])
def test_a_worker_killed_midway_changes_nothing(module, chains, moment, client, monkeypatch):
    client.wait_for_workers(2, timeout=120)
    submit, calls, killed = module.submit, count(), []
    processes = client.run(os.getpid)

    def submit_and_kill(*arguments, **options):
        future = submit(*arguments, **options)
        if next(calls) == moment:
            killed.append(processes[options.get("worker") or min(processes)])
            psutil.Process(killed[0]).kill()
        return future

    monkeypatch.setattr(module, "submit", submit_and_kill)
    options = {"steps": 8, "chains": chains}
    assert_same(fit(HMM, TEXT, BLOCKED, **options, client=client), fit(HMM, TEXT, BLOCKED, **options), ROUNDING)
    assert killed


def test_a_generator_skips_to_where_it_would_have_been():
    drawn, skipped = np.random.default_rng(0), np.random.default_rng(0)
    for random in (drawn, skipped):
        random.integers(10, dtype=np.int32)  # Leaves half a number waiting.
    drawn.random(5)
    assert shards._skip(skipped, 5).bit_generator.state == drawn.bit_generator.state
