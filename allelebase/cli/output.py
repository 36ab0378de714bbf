"""Results go to standard output, and messages to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from allelebase.figures import figure


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(result: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(result), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Never cut to the terminal's width: half a number is a wrong number."""
    listed = [list(row) for row in rows]
    texts = [list(headers), *([figure(value) for value in row] for row in listed)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    numeric = [any(isinstance(row[at], int | float) for row in listed) for at in range(len(headers))]
    lines = [
        "  ".join(
            text.rjust(w) if right else text.ljust(w) for text, w, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in texts
    ]
    click.secho(lines[0], bold=True)
    click.echo("\n".join(lines[1:]), nl=len(lines) > 1)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    if not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=1)
        yield lambda stage, done: progress.update(task, description=stage, completed=min(done, 0.999))
