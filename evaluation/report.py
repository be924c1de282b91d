"""The diagnosis of a fit as one HTML page that needs nothing else."""

import base64
from collections.abc import Iterator

import jinja2
import numpy as np
from scipy import signal, stats

from gramzoo.evaluation.diagnosis import Diagnosis
from gramzoo.evaluation.picture import Picture, drawing
from gramzoo.inference import Result
from gramzoo.inference.alignment import agreement

_RANK_BINS = 20
_LAGS = 100

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gramzoo diagnosis: {{ diagnosis.status }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
.verdict { padding: .2rem 1rem; border-left: .4rem solid; background: #f6f6f6 }
.good { border-color: #2a7d2e } .bad { border-color: #c25700 }
table { border-collapse: collapse } td, th { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
td:first-child { text-align: left } img { max-width: 100% } pre { overflow-x: auto; font-size: 13px }
</style>
<h1>Diagnosis: {{ diagnosis.status }}</h1>
<div class="verdict {{ 'good' if diagnosis.status in ('mixed', 'converged') else 'bad' }}">
<p>{{ diagnosis.verdict }}</p><p><b>Remedy:</b> {{ diagnosis.remedy }}</p></div>
<ul>{% for note in diagnosis.notes %}<li>{{ note }}</li>{% endfor %}</ul>
{% if diagnosis.statistics %}<table><tr><th><th>mean<th>R-hat<th>bulk ESS<th>tail ESS</tr>
{% for row in diagnosis.rows() %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}</tr>{% endfor %}</table>{% endif %}
{% for title, text, image in sections %}<h2>{{ title }}</h2><p>{{ text }}</p>
{% if image %}<img alt="{{ title }}" src="data:image/svg+xml;base64,{{ image }}">{% endif %}{% endfor %}
<h2>The fit</h2><pre>{{ summary }}</pre>
</html>
"""


def html_report(result: Result, diagnosis: Diagnosis) -> str:
    sections = [
        (title, text, picture and base64.b64encode(picture.svg().encode()).decode())
        for title, text, picture in _sections(result, diagnosis)
    ]
    page = jinja2.Environment(autoescape=True).from_string(_PAGE)
    return page.render(diagnosis=diagnosis, sections=sections, summary=result.summary())


def _sections(result: Result, diagnosis: Diagnosis) -> Iterator[tuple[str, str, Picture | None]]:
    if not result.method.sampler:
        yield "Progress", "The objective should level off, and a duality gap fall towards zero.", _progress(result)
    elif names := [row.name for row in diagnosis.statistics if not row.constant]:
        text = (
            "Each colour is a chain. Traces should overlap, with no trend after the shaded warm-up. Ranks should be "
            "flat, because no chain should own the high or the low values. Autocorrelation should soon fall to zero."
        )
        yield "Traces, ranks and autocorrelation", text, _traces(result, names)
    if (shared := agreement(result)) is not None:
        text = "How often two best analyses of a sample of the training text make the same choice, with states aligned."
        yield "Agreement between chains", text, _agreement(shared)
    if result.method.sampler:
        text = (
            "Each dot describes text generated from one draw, and the line describes as much real text. A line far "
            "from the dots is something that the model gets wrong, however well it is sampled."
        )
        checks = _checks(result)
        yield "Posterior predictive checks", text if checks else "There are none: this fit generates no text.", checks


def _progress(result: Result) -> Picture:
    names = list(result.best.history)
    with drawing(4.5 * len(names), 3) as figure:
        for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
            for chain in result.chains:
                axes.plot(np.arange(len(chain.history[name])) + 1, chain.history[name], marker=".", markersize=2)
            axes.set(xlabel="step", title=name.replace("_", " "))
            if name == "duality_gap" and result.best.history[name].min() > 0:
                axes.set_yscale("log")
                axes.yaxis.set_major_formatter("{x:g}")
                axes.yaxis.set_minor_formatter("")
    return Picture(figure)


def _traces(result: Result, names: list[str]) -> Picture:
    warmup = int(result.best.history["warmup"].sum())
    with drawing(10, 2 * len(names)) as figure:
        grid = figure.subplots(len(names), 3, squeeze=False, width_ratios=(2, 1, 1))
        for (trace, rank, lagged), name in zip(grid, names, strict=True):
            steps = np.array([chain.history[name] for chain in result.chains], float)
            draws = steps[:, warmup:]
            trace.plot(steps.T, linewidth=0.5, alpha=0.8)
            trace.axvspan(0, warmup, color="0.92", zorder=0)
            if margin := np.ptp(draws):  # The start of warm-up would squash the draws into a line.
                trace.set_ylim(draws.min() - margin, draws.max() + margin / 2)
            trace.set(xlabel="step", title=name.replace("_", " "))
            for ranks, own in zip(stats.rankdata(draws).reshape(draws.shape), draws, strict=True):
                (outline,) = rank.hist(ranks, _RANK_BINS, range=(0.5, draws.size + 0.5), histtype="step")[2]
                if (centred := own - own.mean()).any():
                    products = signal.correlate(centred, centred)[len(own) - 1 :][:_LAGS]
                    lagged.plot(products / products[0], color=outline.get_edgecolor())
            rank.axhline(draws.shape[1] / _RANK_BINS, color="0.5", linestyle=":")
            rank.set(xlabel="rank among all draws", yticks=[])
            lagged.axhline(0, color="0.5", linestyle=":")
            lagged.set(xlabel="lag", ylabel="autocorrelation", ylim=(-0.3, 1))
    return Picture(figure)


def _agreement(shared: np.ndarray) -> Picture:
    with drawing(1 + 0.55 * len(shared), 0.8 + 0.55 * len(shared)) as figure:
        axes, numbers = figure.subplots(), range(1, len(shared) + 1)
        axes.imshow(shared, cmap="Blues", vmin=0, vmax=1.8, extent=(0.5, len(shared) + 0.5, len(shared) + 0.5, 0.5))
        axes.set(xticks=numbers, yticks=numbers, xlabel="chain", ylabel="chain")
        for (row, column), share in np.ndenumerate(shared):
            axes.text(column + 1, row + 1, f"{share:.0%}", ha="center", va="center")
    return Picture(figure)


def _checks(result: Result) -> Picture | None:
    draws = [chain.draws for chain in result.chains if chain.draws]
    observed = {
        name: value
        for name, value in (draws[0].observed.items() if draws else ())
        if any((own.replicated[name] != value).any() for own in draws)  # What the model takes as given checks nothing.
    }
    if not observed:
        return None
    with drawing(8, 0.9 * len(observed)) as figure:
        for (axes,), (name, value) in zip(figure.subplots(len(observed), squeeze=False), observed.items(), strict=True):
            for number, own in enumerate(draws):
                axes.plot(
                    own.replicated[name], np.full(len(own.replicated[name]), number), "o", alpha=0.5, markersize=4
                )
            axes.axvline(value, color="black")
            axes.set(yticks=[], ylim=(-1, len(draws)))
            axes.set_title(name, loc="left", size=9)
    return Picture(figure)
