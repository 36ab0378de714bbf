"""The Bayes calculator."""

import math
from typing import Any

from flask import Response, request

from allelebase import bayes
from allelebase.errors import invalid, shortened
from allelebase.formats.words import number
from allelebase.web import charts
from allelebase.web.pages import View, given, keeping_the_form, page

PROPORTIONS = {
    "Wiarton Willie": {"successes": 37, "trials": 41},
    "3 of 3": {"successes": 3, "trials": 3},
    "Buffon's coin": {"successes": 2048, "trials": 4040, "threshold": 0.5},
    "Kerrich's coin": {"successes": 5067, "trials": 10000, "threshold": 0.5},
    "Pearson's coin": {"successes": 12012, "trials": 24000, "threshold": 0.5},
    "Mendel's round peas": {"successes": 423, "trials": 556, "threshold": 0.75},
    "The unseen allele": {"successes": 0, "trials": 722, "alpha": 1, "beta": 8},
}
HYPOTHESES = {
    "Haemophilia": "carrier: 1  0.5  0.5\nclear: 1  1  1",
    "The two traits": "trait A: 0.5  0.99\nno trait A: 0.5  0.90",
    "The dice": "4 faces: 1  0\n6 faces: 1  1/6\n8 faces: 1  1/8\n12 faces: 1  1/12\n20 faces: 1  1/20",
}


def proportion() -> Response:
    typed = {"alpha": "1", "beta": "1"} | (
        given("successes", "trials", "alpha", "beta", "threshold") or {"successes": "37", "trials": "41"}
    )
    values: dict[str, Any] = {}
    with keeping_the_form():
        call: dict[str, Any] = {name: _number(name, text) for name, text in typed.items()}
        for name in ("alpha", "beta"):
            if call[name] < 0:
                raise invalid(name, "it cannot be negative.")
        call["prior"] = {"alpha": call.pop("alpha"), "beta": call.pop("beta")}
        result = bayes.beta_binomial(**call, points=400)
        values = {
            "result": result,
            "call": call,
            "chart": result.density and charts.curves(result.density, "The proportion"),
        }
    return page("proportion.html", typed=typed, presets=PROPORTIONS, **values)


def hypotheses() -> Response:
    text = request.args.get("hypotheses", "").strip() or HYPOTHESES["Haemophilia"]
    values: dict[str, Any] = {}
    with keeping_the_form():
        lines = [line.rpartition(":") for line in text.splitlines() if line.strip()]
        rows = {name.strip(): [_number("hypotheses", word) for word in rest.split()] for name, _, rest in lines}
        if (
            "" in rows
            or len(rows) < len(lines)
            or len({len(row) for row in rows.values()}) > 1
            or not all(rows.values())
        ):
            raise invalid("hypotheses", "give each line its own name, a colon, and as many numbers as the others.")
        prior, *likelihoods = (dict(zip(rows, column, strict=True)) for column in zip(*rows.values(), strict=True))
        result = bayes.discrete(prior, likelihoods)
        logs = [sum(math.log(value) if value else -math.inf for value in row[1:]) for row in rows.values()]
        scaled = [math.exp(log - max(logs)) for log in logs]
        series = {
            "Prior": list(result.prior.values()),
            "Likelihood, scaled": [value / sum(scaled) for value in scaled],
            "Posterior": list(result.posterior.values()),
        }
        values = {
            "result": result,
            "call": {"prior": prior, "likelihoods": likelihoods},
            "chart": charts.hypotheses_chart(list(rows), series),
        }
    return page("hypotheses.html", text=text, presets=HYPOTHESES, **values)


def _number(field: str, text: str) -> float:
    """Such as 3, 0.5 or 1/6."""
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    top, slash, bottom = text.partition("/")
    numerator, denominator = number(top), number(bottom) if slash else 1
    if numerator is None or not denominator or ("," in text and len(text.rpartition(",")[2]) == 3):
        raise invalid(field, f'"{shortened(text)}" is not a number. Write it as 1000, 0.5 or 1/6.')
    return numerator / denominator


VIEWS: list[View] = [("/bayes", proportion, ["GET"]), ("/bayes/discrete", hypotheses, ["GET"])]
