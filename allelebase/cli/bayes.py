"""`allelebase bayes`: a command for each function of `allelebase.bayes`, made from its signature."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from allelebase.cli.common import as_file, db_option, existing_file, json_option
from allelebase.cli.output import print_json, print_table
from allelebase.errors import InvalidInput
from allelebase.figures import figure

_EXAMPLES = {
    "beta-binomial": "--successes 37 --trials 41 --prior alpha=2,beta=2",
    "discrete": "--prior carrier=1,clear=1 --likelihoods carrier=0.5,clear=1",
    "grid": """--support 0,1 --categories '[{"count":3,"probability":[0,1]},{"count":1,"probability":[1,-1]}]'""",
    "dirichlet-multinomial": "--counts A=12,B=5,O=0",
    "gamma-poisson": "--counts 24,25,31 --prior shape=2,rate=0.1",
    "gamma-exponential": "--times 1.2,0.4,3.3 --censored 5",
    "normal": "--observations 9.8,10.4 --sd 0.5 --prior mean=10,sd=2",
    "elicit": "--quantiles probability=0.5,value=0.3 --quantiles probability=0.9,value=0.5",
}
_ALWAYS_LISTS = ("likelihoods", "sensitivity", "censored", "categories")


class BayesCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_EXAMPLES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _EXAMPLES else None


@click.group(cls=BayesCommands)
@db_option
def bayes() -> None:
    """General Bayesian updates. They need no database.

    A value is a number, a name, a list such as 1,2,3, pairs such as alpha=2,beta=5, or JSON.

    \b
    Example:
      allelebase bayes beta-binomial --successes 37 --trials 41
    """


def _command(name: str) -> click.Command:
    import msgspec

    from allelebase import bayes as models
    from allelebase.strict_json import parse_json

    function = getattr(models, name.replace("-", "_"))

    @click.argument("request_file", type=existing_file, required=False)
    @json_option
    @db_option
    def run(request_file: str | None, as_json: bool, **options: tuple[str, ...]) -> None:
        request = parse_json(Path(as_file(request_file)).read_bytes()) if request_file else {}
        if not isinstance(request, dict):
            raise InvalidInput("The request must be a JSON object.")
        result = function(**request | {key: _argument(key, texts) for key, texts in options.items() if texts})
        print_json(result) if as_json else print_table(["Result", "Value"], _flattened("", msgspec.to_builtins(result)))

    for parameter in reversed(list(inspect.signature(function).parameters.values())):
        about = "Required." if parameter.default is parameter.empty else f"[default: {parameter.default}]"
        flag = f"--{parameter.name.replace('_', '-')}"
        run = click.option(flag, multiple=True, metavar="VALUE", help=None if parameter.default is None else about)(run)
    example = f"\b\nExample:\n  allelebase bayes {name} {_EXAMPLES[name]}"
    return click.command(name, help=f"{function.__doc__}\n\nREQUEST_FILE is the REST API's JSON.\n\n{example}")(run)


def _argument(name: str, texts: tuple[str, ...]) -> Any:
    values = list(map(_value, texts))
    if len(values) > 1 or (name in _ALWAYS_LISTS and not isinstance(values[0], list)):
        return values
    return values[0]


def _value(text: str) -> Any:
    from allelebase.strict_json import parse_json

    text = text.strip()
    if text.startswith(("{", "[")):
        return parse_json(text)
    if "=" in text:
        pairs = [part.partition("=") for part in text.split(",")]
        if len({key.strip() for key, _, _ in pairs}) < len(pairs):
            raise InvalidInput(f'"{text}" gives a name twice.')
        return {key.strip(): _value(value) for key, _, value in pairs}
    if "," in text:
        return list(map(_value, text.split(",")))
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        return text


def _flattened(path: str, value: Any) -> Iterator[tuple[str, str]]:
    """A row for each thing that has a value; a few plain numbers share one."""
    if isinstance(value, dict | list | tuple):
        items = list(value.items() if isinstance(value, dict) else enumerate(value, 1))
        if any(isinstance(item, dict | list | tuple) for _, item in items):
            for key, item in items:
                yield from _flattened(f"{path} {key}".strip().replace("_", " "), item)
        elif items:
            named = isinstance(value, dict)
            yield path, ", ".join(f"{key} {figure(item)}" if named else figure(item) for key, item in items)
    elif value is not None:
        yield path, figure(value)


COMMANDS = [bayes]
