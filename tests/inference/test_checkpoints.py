import errno
import signal
import threading
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from gramzoo.corpora import TagDictionary
from gramzoo.inference import EM, NUTS, SVI, Checkpoints, Gibbs, fit
from gramzoo.inference.checkpoints import Shelf
from gramzoo.inference.disk import locked
from gramzoo.inference.runner import Runner
from gramzoo.models import BayesianHMM
from gramzoo.storage import load, save
from support.fits import MODELS, TEXT, assert_same

HMM = BayesianHMM(3)


class Crash(Exception):
    pass


@pytest.fixture
def steps_taken(monkeypatch):
    taken, step = [], Runner._step
    monkeypatch.setattr(Runner, "_step", lambda runner: taken.append(1) or step(runner))
    return taken


def crash_and_resume(folder, every, *arguments, **options):
    """Fit, dying just after every so many checkpoints. Returns the result and the number of deaths."""
    put, puts = Shelf.put, count(1)

    def put_and_crash(*arguments):
        put(*arguments)
        if next(puts) % every == 0:
            raise Crash

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Shelf, "put", put_and_crash)
        for deaths in range(20):
            try:
                return fit(*arguments, **options, threads=1, checkpoints=Checkpoints(folder, 0, resume=True)), deaths
            except Crash:
                continue
    raise AssertionError("the fit makes no headway")


METHODS = {"em": "em", "gibbs": "gibbs", "blocked": Gibbs(collapsed=False), "svi": SVI(batch_size=6), "cd": "cd"}
ONLY = {
    "refined": ["gibbs"],
    "unigram": ("em", "gibbs", "svi", "cd"),
    "bigram": ["gibbs"],
    "selective-sharing": ["gibbs", "cd"],
}
PAIRS = [(model, method) for model in MODELS for method in ONLY.get(model, METHODS)]


@pytest.mark.parametrize(("model", "method"), PAIRS)
def test_a_resumed_fit_is_the_unbroken_one_and_repeats_no_step(model, method, tmp_path, steps_taken):
    slow = model == "selective-sharing"
    arguments, options = (*MODELS[model], METHODS[method]), {"steps": 3 if slow else 7, "chains": 1 if slow else 2}
    unbroken = fit(*arguments, **options)
    needed = len(steps_taken)
    resumed, deaths = crash_and_resume(tmp_path, 2 if slow else 5, *arguments, **options)
    assert deaths
    assert len(steps_taken) == 2 * needed
    assert_same(resumed, unbroken)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (Gibbs(resample=True), {"steps": 8, "keep": ["emission"]}),
        (EM(tolerance=0.01), {}),
    ],
    ids=["hyperparameters", "convergence"],
)
def test_kept_draws_and_stopping_resume_too(method, options, tmp_path):
    resumed, deaths = crash_and_resume(tmp_path, 4 if options else 2, HMM, TEXT[:10], method, **options)
    assert deaths
    assert_same(resumed, fit(HMM, TEXT[:10], method, **options))


def test_nuts_resumes_with_its_adaptation(tmp_path, monkeypatch, steps_taken):
    put, puts = Shelf.put, count()
    monkeypatch.setattr(Shelf, "put", lambda *arguments: next(puts) == 1 and put(*arguments))
    init, first = NUTS.init, []  # A second `init` would compile everything again, so the spent state stands in.
    monkeypatch.setattr(
        NUTS, "init", lambda *arguments: first[0] if first else first.append(init(*arguments)) or first[0]
    )
    arguments, options = (BayesianHMM(2, variant="paper"), TEXT[:3], NUTS(depth=1)), {"steps": 6, "chains": 1}
    unbroken = fit(*arguments, **options, checkpoints=Checkpoints(tmp_path, 0))
    assert_same(fit(*arguments, **options, checkpoints=Checkpoints(tmp_path, resume=True)), unbroken)
    assert len(steps_taken) == 6 + 4


@dataclass(slots=True)
class Notes:
    table: np.ndarray
    row: np.ndarray
    random: np.random.Generator
    seen: Counter


@dataclass(frozen=True)
class Noting(EM):
    """A user's method, whose state has a view, a generator of its own, and whatever ``extra`` makes."""

    extra: type = list

    def init(self, problem, start, random):
        table = np.zeros((2, 3))
        return start, Notes(table, table[1], random.spawn(1)[0], Counter()), self.extra()

    def step(self, problem, state, random):
        trace, notes, extra = state
        notes.row += notes.random.spawn(1)[0].random(3)
        notes.seen[int(notes.random.integers(2))] += 1
        trace, record = super().step(problem, trace, random)
        return (trace, notes, extra), {**record, "total": notes.table.sum(), "ones": notes.seen[1]}

    def estimate(self, problem, state):
        return super().estimate(problem, state[0])


def test_a_users_method_needs_no_code_for_checkpoints(tmp_path):
    resumed, deaths = crash_and_resume(tmp_path, 2, HMM, TEXT, Noting(), steps=7)
    assert deaths == 3
    assert_same(resumed, fit(HMM, TEXT, Noting(), steps=7))


def test_a_state_that_is_not_plain_data_is_pointed_out_and_the_fit_goes_on(tmp_path, caplog):
    method = Noting(extra=threading.Event)
    assert_same(fit(HMM, TEXT, method, steps=3, checkpoints=Checkpoints(tmp_path, 0)), fit(HMM, TEXT, method, steps=3))
    assert caplog.text.count("only once it has finished") == 1


@pytest.mark.parametrize(("number", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, SystemExit)])
def test_a_signal_saves_every_chain_where_it_stands(number, raised, tmp_path, monkeypatch, steps_taken):
    step, calls, before = Gibbs.step, count(), signal.getsignal(number)
    signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)

    def interrupted(*arguments):
        if threading.current_thread() is threading.main_thread() and next(calls) == 3:
            signal.raise_signal(number)
        return step(*arguments)

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(Gibbs, "step", interrupted)
        fit(HMM, TEXT, steps=30, chains=3, threads=2, checkpoints=Checkpoints(tmp_path))
    signal.signal(number, before)
    resumed = fit(HMM, TEXT, steps=30, chains=3, checkpoints=Checkpoints(tmp_path, resume=True))
    assert len(steps_taken) == 90
    assert_same(resumed, fit(HMM, TEXT, steps=30, chains=3))


WORDS = BayesianHMM(dictionary=TagDictionary.of({"the": "DET", "dog": "NOUN"}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, not 1$"),
        ({"steps": 3, "chains": 2}, "chains was 1, not 2; steps was 2, not 3$"),
        ({"corpus": TEXT[1:]}, "the text has changed$"),
        ({"method": "cd"}, "the method was em, not cd$"),
        ({"method": EM(map=True)}, "map was False, not True$"),
        ({"model": replace(WORDS, max_length=50)}, "max_length was unset, not 50$"),
        ({"model": BayesianHMM(dictionary=TagDictionary.of({"the": "DET"}))}, "the dictionary has changed$"),
    ],
)
def test_resuming_another_fit_is_refused_by_name(change, message, tmp_path):
    asked = {"model": WORDS, "corpus": TEXT, "method": "em", "steps": 2}
    fit(**asked, checkpoints=Checkpoints(tmp_path))
    with pytest.raises(ValueError, match=message):
        fit(**asked | change, checkpoints=Checkpoints(tmp_path, resume=True))


def test_checkpoints_are_not_overwritten_shared_or_trusted_when_damaged(tmp_path):
    fit(HMM, TEXT, "em", steps=2, checkpoints=Checkpoints(tmp_path))
    with pytest.raises(ValueError, match="holds checkpoints already"):
        fit(HMM, TEXT, "em", steps=2, checkpoints=Checkpoints(tmp_path))
    with locked(tmp_path), pytest.raises(ValueError, match="another fit is writing"):
        fit(HMM, TEXT, "em", steps=2, checkpoints=Checkpoints(tmp_path, resume=True))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"round1-chain1\.checkpoint is damaged"):
        fit(HMM, TEXT, "em", steps=2, checkpoints=Checkpoints(tmp_path, resume=True))


def test_a_full_disk_costs_neither_the_fit_nor_its_last_checkpoint(tmp_path, monkeypatch, caplog, steps_taken):
    write, writes = Path.write_bytes, count()

    def fill_up(path, content):
        if next(writes) >= 3:
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        result = fit(HMM, TEXT, "em", steps=8, checkpoints=Checkpoints(tmp_path, 0))
    assert caplog.text.count("No space left") == 1
    assert_same(fit(HMM, TEXT, "em", steps=8, checkpoints=Checkpoints(tmp_path, resume=True)), result)
    assert len(steps_taken) == 8 + 5


def test_a_run_takes_the_place_of_its_own_checkpoints_and_of_no_others(tmp_path):
    result = fit(HMM, TEXT, "em", steps=2, checkpoints=Checkpoints(tmp_path))
    with pytest.raises(ValueError, match="unfinished run"):
        save(fit(HMM, TEXT, "em", steps=3), tmp_path)
    save(result, tmp_path)
    assert {entry.name for entry in tmp_path.iterdir()} == {"run.json", "arrays.npz"}
    assert load(tmp_path).provenance == result.provenance
