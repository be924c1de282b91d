"""Install the last commit from a wheel and from a git URL, each in a new environment, and use it as a stranger would.

Usage: python tests/installations.py [wheel] [git]

It needs PyPI, a POSIX system and 3 GB of temporary space. The superuser can write anywhere, so under that account the
commands run as ``nobody``, who must be able to run this Python.
"""

import json
import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOBODY = pwd.getpwnam("nobody")
ACCOUNT = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
OWN_MODULES = ("models", "inference", "evaluation", "corpora", "structures", "programs", "storage", "cli")
WRITE_CORPORA = """
from gramzoo.corpora import write, write_trees
from gramzoo.corpora.synthetic import synthetic, synthetic_trees
from gramzoo.models import BayesianHMM
write(synthetic(200), "text.conllu")
write(synthetic(200, seed=1), "source.conllu")
write_trees("trees.ptb", synthetic_trees(200))
with open("text.txt", "w") as file:
    file.writelines(" ".join(words) + "\\n" for words in synthetic(200).sentences())
"""
MODELS = {
    "hmm": ("text.conllu", "--dictionary source.conllu", "tags", "accuracy"),
    "dmv": ("text.conllu", "", "heads", "directed"),
    "convex-mst": ("text.conllu", "", "heads", "directed"),
    "selective-sharing": ("text.conllu", "--language a --source b=source.conllu --typology none", "heads", "directed"),
    "tsg": ("trees.ptb", "", "brackets", "f1"),
    "segmenter": ("text.txt", "", "words", "boundary_f1"),
}


def call(*command):
    subprocess.run(command, check=True)


def install(folder, source):
    clone, pip = folder / "clone", (folder / "venv/bin/pip", "--quiet")
    call("git", "clone", "--quiet", ROOT, clone)
    call(sys.executable, "-m", "venv", folder / "venv")
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        call(*pip, "wheel", "--no-deps", "--wheel-dir", folder, clone)
        (target,) = folder.glob("*.whl")
    call(*pip, "install", "--constraint", clone / "constraints.txt", target)
    call("rm", "-rf", clone)


class Stranger:
    """A user who cannot write to the installation, and whose own modules are named as our folders are."""

    def __init__(self, folder):
        self.programs, self.work, self.home = folder / "venv/bin", folder / "work", folder / "home"
        self.temporary = folder / "temporary"
        for own in (self.work, self.home, self.temporary):
            own.mkdir()
            os.chown(own, ACCOUNT.get("user", -1), ACCOUNT.get("group", -1))
        for name in OWN_MODULES:
            (self.work / f"{name}.py").write_text(f"raise SystemExit('my own {name}.py was imported')\n")
        call("chmod", "-R", "a+rX,a-w", folder / "venv")

    def run(self, program, *arguments):
        environment = {"HOME": self.home, "TMPDIR": self.temporary, "PATH": os.defpath, "GRAMZOO_MIRROR": "offline"}
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.work, env=environment, capture_output=True, text=True, **ACCOUNT)
        if done.returncode:
            sys.exit(f"{program} {' '.join(arguments)} failed:\n{done.stderr}")
        return done

    def gramzoo(self, line):
        return self.run("gramzoo", *line.split())


def check(folder, home_is_writable):
    user = Stranger(folder)
    user.home.chmod(0o700 if home_is_writable else 0o500)
    user.run("python", "-c", WRITE_CORPORA)
    print(user.gramzoo("demo").stdout)
    for model, (corpus, options, task, measure) in MODELS.items():
        predicted = f"{model}-{corpus}"
        user.gramzoo(f"fit {model} {corpus} --out {model} --steps 10 {options}")
        user.gramzoo(f"predict {model} {corpus} --out {predicted}")
        score = json.loads(user.gramzoo(f"evaluate {task} {corpus} {predicted} --json").stdout)[measure]
        print(f"{model}: {measure} {score:.1f}")
        assert score > 50
    again = user.run("python", "-m", "gramzoo.cli", "predict", "hmm", "text.conllu")
    assert again.stdout == (user.work / "hmm-text.conllu").read_text(encoding="utf-8")
    assert "Compiling" not in again.stderr
    keepers = {path.relative_to(folder).parts[0] for path in folder.rglob("*.nbi")}
    assert keepers == {"home" if home_is_writable else "temporary"}, keepers


if __name__ == "__main__":
    for source in sys.argv[1:] or ("wheel", "git"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            folder.chmod(0o755)
            install(folder, source)
            check(folder, home_is_writable=source == "git")
            print(f"The installation from {source} works.", flush=True)
