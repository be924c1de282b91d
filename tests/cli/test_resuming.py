import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gramzoo.corpora import write
from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference.checkpoints import Shelf
from gramzoo.inference.disk import locked
from gramzoo.storage import load
from support.fits import assert_same

FIT = "fit hmm text.conllu --states 3 --steps 6 --threads 1 --checkpoint-interval 0"
KILLS = int(os.environ.get("GRAMZOO_KILLS", 1))


@pytest.fixture(autouse=True)
def text(gramzoo):
    write(synthetic(30), "text.conllu")


@pytest.fixture
def interrupted(gramzoo, monkeypatch):
    """Run a command as far as its so-manieth checkpoint."""

    def run(line, checkpoints=3):
        put, done = Shelf.put, []

        def put_and_stop(*arguments):
            done.append(put(*arguments))
            if len(done) == checkpoints:
                raise SystemExit

        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(Shelf, "put", put_and_stop)
            gramzoo(line)

    return run


def test_an_unfinished_run_is_kept_until_it_is_resumed(gramzoo, interrupted, capsys):
    interrupted(f"{FIT} --out run")
    assert "--resume" in capsys.readouterr().err
    gramzoo(f"{FIT} --out run", fails="unfinished run; go on with --resume")
    gramzoo("predict run text.conllu", fails="unfinished run")
    gramzoo(f"{FIT} --out run --resume --seed 2", fails="seed was 0, not 2")
    gramzoo(f"{FIT} --out run --overwrite --states 0", fails="states")
    assert list(Path("run").rglob("*.checkpoint"))
    gramzoo(f"{FIT} --out run --resume")
    gramzoo(f"{FIT} --out unbroken --resume")
    assert_same(load("run"), load("unbroken"))
    assert {entry.name for entry in Path("run").iterdir()} == {"run.json", "arrays.npz", "posterior.nc"}


def test_resuming_a_finished_run_changes_nothing_unless_it_is_another_and_may_be_overwritten(gramzoo):
    summary, saved = gramzoo(f"{FIT} --out run"), Path("run/run.json").read_bytes()
    assert gramzoo(f"{FIT} --out run --resume") == summary
    gramzoo(f"{FIT} --out run --resume --seed 1", fails="finished: seed was 0, not 1")
    assert Path("run/run.json").read_bytes() == saved
    gramzoo(f"{FIT} --out run --resume --seed 1 --overwrite")
    assert load("run").seed == 1


def test_the_earlier_run_stands_until_the_one_that_overwrites_it_has_finished(gramzoo, interrupted):
    gramzoo(f"{FIT} --out run")
    interrupted(f"{FIT} --out run --overwrite --seed 1")
    interrupted(f"{FIT} --out run --overwrite --seed 2")
    assert load("run").seed == 0
    gramzoo(f"{FIT} --out run --overwrite --seed 2 --resume")
    assert load("run").seed == 2


def test_a_command_of_several_fits_resumes(gramzoo, interrupted):
    tuned = "fit convex-mst text.conllu --variant paper --source text.conllu --regularizer weights --joint"
    tuned += " --development text.conllu --steps 2 --checkpoint-interval 0"
    interrupted(f"{tuned} --out run", 7)
    summary = gramzoo(f"{tuned} --out run --resume")
    gramzoo(f"{tuned} --out unbroken")
    assert_same(load("run"), load("unbroken"))
    assert gramzoo(f"{tuned} --out run --resume").splitlines()[1:] == summary.splitlines()[1:]


def test_a_second_fit_into_one_folder_is_refused_and_a_mistake_leaves_no_folder(gramzoo):
    with locked(Path("run")):
        gramzoo(f"{FIT} --out run --overwrite", fails="another fit is writing")
    gramzoo(f"{FIT} --out new/run --forgetting 0.9 --method svi", fails="one batch")
    assert [entry.name for entry in Path().iterdir()] == ["text.conllu"]


def test_kills_at_random_moments_lose_nothing(gramzoo):
    """Nearly all the time goes into writing checkpoints, so that is where most kills land."""
    line, moments = f"{FIT} --steps {150 * KILLS} --threads 2 --quiet --resume --out", random.Random(0)
    command = [sys.executable, "-c", "import sys; from gramzoo.cli.main import main; sys.exit(main())", *line.split()]

    def checkpoints():
        return {path: path.stat().st_mtime_ns for path in Path("run").glob("checkpoints/1/[!.]*")}

    for _ in range(KILLS):
        before = checkpoints()
        with subprocess.Popen([*command, "run"]) as process:
            while checkpoints() == before and process.poll() is None:
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.05))
            process.kill()
        assert process.returncode <= 0
        assert Path("run/run.json").exists() or checkpoints().keys() >= before.keys()
    gramzoo(f"{line} run --checkpoint-interval 60")
    gramzoo(f"{line} unbroken --checkpoint-interval 60")
    assert_same(load("run"), load("unbroken"))
