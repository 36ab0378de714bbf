"""Figures for Plotly, as plain data."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

from allelebase.bayes.summaries import Density
from allelebase.service.lookups import Frequencies

Figure = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shape and dash say the same again.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
_GREY = "#595959"


def _text(name: str) -> str:
    """Plotly reads tags in labels, and imported names must stay text."""
    return html.escape(name if len(name) <= 45 else name[:44] + "…", quote=False)


def locus_chart(sides: Sequence[Frequencies], alleles: Sequence[str], *, log: bool) -> Figure:
    """Alleles go by their place on the axis, so that no label is read as a number or a date."""
    place = {allele: at for at, allele in enumerate(alleles)}
    traces: list[dict[str, Any]] = []
    for nth, (side, colour) in enumerate(zip(sides, COLOURS, strict=False)):
        shift = (nth - (len(sides) - 1) / 2) * 0.7 / len(sides)
        estimates = [*side.alleles, *filter(None, [side.other])]
        x = [len(alleles) + shift if e is side.other else place[e.allele] + shift for e in estimates]
        traces.append(
            {
                "type": "bar",
                "x": x,
                "y": [e.classical.frequency or None for e in estimates],
                "width": 0.66 / len(sides),
                "marker": {"color": colour, "opacity": 0.3},
                "hoverinfo": "skip",
                "name": _text(side.population),
            }
        )
        traces.append(
            {
                "name": _text(side.population),
                "mode": "markers",
                "x": x,
                "y": [e.probability for e in estimates],
                "error_y": {
                    "array": [e.interval.upper - e.probability for e in estimates],
                    "arrayminus": [e.probability - e.interval.lower for e in estimates],
                    "color": colour,
                    "thickness": 1.2,
                    "width": 2,
                },
                "marker": {
                    "color": colour,
                    "size": 8,
                    "symbol": [
                        "circle" if e.count else "diamond-open" if e is side.other else "circle-open" for e in estimates
                    ],
                },
                "text": [f"{_text(e.allele)}: {e.probability:.4g} ({e.count:,} of {e.total:,})" for e in estimates],
                "hoverinfo": "text+name",
                "cliponaxis": False,
                "showlegend": False,
            }
        )
    labels = [*map(_text, alleles), *["other"] * any(side.other for side in sides)]
    lowest = min(e.probability for side in sides for e in [*side.alleles, *filter(None, [side.other])])
    y_axis = (
        {"type": "log", "range": [math.log10(lowest) - 0.7, 0], "dtick": 1, "exponentformat": "power"}
        if log
        else {"rangemode": "tozero"}
    )
    return _figure(
        traces,
        {"title": {"text": "Allele"}, "tickvals": list(range(len(labels))), "ticktext": labels, "showgrid": False},
        {"title": {"text": "Probability"}, **y_axis},
        showlegend=True,
    )


def curves(density: Density, axis: str) -> Figure:
    lines = (
        ("Prior", density.prior, _GREY, "dash"),
        ("Likelihood", density.likelihood, COLOURS[1], "dot"),
        ("Posterior", density.posterior, COLOURS[0], "solid"),
    )
    traces = [
        {"name": name, "x": density.x, "y": heights, "mode": "lines", "line": {"color": colour, "dash": dash}}
        for name, heights, colour, dash in lines
        if heights and any(heights)
    ]
    # A density that is infinite at an end would flatten everything else.
    ordered = sorted(height for trace in traces for height in trace["y"] or [] if isinstance(height, float))
    top = min(ordered[-1], 3 * ordered[int(0.97 * len(ordered))]) * 1.05 if ordered else 1
    return _figure(traces, {"title": {"text": axis}}, {"title": {"text": "Density"}, "range": [0, top]})


def hypotheses_chart(names: Sequence[str], series: Mapping[str, Sequence[float]]) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": list(range(len(names))),
            "y": values,
            "marker": {"color": colour, "pattern": {"shape": shape}},
        }
        for (name, values), colour, shape in zip(
            series.items(), (_GREY, COLOURS[1], COLOURS[0]), ("/", ".", ""), strict=True
        )
    ]
    return _figure(
        traces,
        {"tickvals": list(range(len(names))), "ticktext": list(map(_text, names))},
        {"title": {"text": "Probability"}},
    )


def ranked_bars(values: Mapping[str, float], axis: str) -> Figure:
    rows = list(range(len(values)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "x": list(values.values()),
        "marker": {"color": COLOURS[0]},
        "hoverinfo": "x",
    }
    y_axis = {
        "tickvals": rows,
        "ticktext": [_text(name if len(name) <= 26 else name[:25] + "…") for name in values],
        "autorange": "reversed",
    }
    return _figure([trace], {"title": {"text": axis}}, y_axis, height=80 + 22 * len(rows))


def _figure(traces: Sequence[Mapping[str, Any]], x_axis: Figure, y_axis: Figure, **layout: Any) -> Figure:
    shared = {"automargin": True, "fixedrange": True, "gridcolor": "#e6e8eb", "zeroline": False, "ticklabelstandoff": 5}
    return {
        "data": traces,
        "layout": {
            "height": 380,
            "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
            "font": {"family": "system-ui, sans-serif", "color": "#1c2127"},
            "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
            "xaxis": shared | x_axis,
            "yaxis": shared | y_axis,
            **layout,
        },
    }
