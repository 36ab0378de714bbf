"""Reading and appending datasets' packed loci."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Connection, Table, bindparam, literal_column, select

from allelebase.genetics.packing import PackedLoci
from allelebase.store.connection import Store
from allelebase.store.history import DatasetRecord
from allelebase.store.schema import loci, rs_numbers

# Datasets up to this many loci are searched together; each larger one is walked along its index.
SMALL_DATASET = 5_000
_KEYS_AT_ONCE = 512


def read_keys(store: Store, datasets: Sequence[DatasetRecord], keys: Sequence[str]) -> dict[int, PackedLoci]:
    """What each dataset holds at these loci, whose keys are sorted."""
    # A probe for each key in each of many small datasets would cost more than reading those whole.
    whole = tuple(dataset.id for dataset in datasets if dataset.loci < len(keys))
    probed = tuple(dataset.id for dataset in datasets if dataset.loci >= len(keys))
    # PostgreSQL refuses to compare text that holds a NUL, and no key holds one.
    keys = [key for key in keys if "\0" not in key]
    rows: list[Any] = []
    if whole:
        wanted = set(keys)
        rows += (
            row
            for row in store.read(select(loci).where(_among(loci, whole)).order_by("dataset", "key"))
            if row[1] in wanted
        )
    for start in range(0, len(keys) if probed else 0, _KEYS_AT_ONCE):
        some = list(keys[start : start + _KEYS_AT_ONCE])
        size = 1 << (len(some) - 1).bit_length()  # few sizes, so few statements to compile
        rows += store.probe(_at_keys(probed, size), *some, *some[-1:] * (size - len(some)))
    return _by_dataset(rows)


@functools.lru_cache(maxsize=256)
def _at_keys(datasets: tuple[int, ...], keys: int) -> ClauseElement:
    wanted = loci.c.key.in_([bindparam(f"key{n}") for n in range(keys)])
    return select(loci).where(_among(loci, datasets), wanted).order_by(loci.c.dataset, loci.c.key)


def _among(table: Table, datasets: Iterable[int]) -> ColumnElement[bool]:
    return table.c.dataset.in_([literal_column(str(int(dataset))) for dataset in datasets])


def _by_dataset(rows: Iterable[Any]) -> dict[int, PackedLoci]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[0]].append(row)
    return {dataset: PackedLoci(*list(zip(*grouped[dataset], strict=True))[1:]) for dataset in sorted(grouped)}


def scan(
    store: Store, datasets: Sequence[DatasetRecord], size: int, after: str = "", before: str | None = None
) -> Iterator[dict[int, PackedLoci]]:
    """All loci between two keys, in order, in pages that hold up to `size` loci of each dataset."""
    groups: list[tuple[int, ...]] = [(dataset.id,) for dataset in datasets if dataset.loci > SMALL_DATASET]
    groups += filter(None, [tuple(dataset.id for dataset in datasets if dataset.loci <= SMALL_DATASET)])
    while groups:
        inside = [loci.c.key > after, *([loci.c.key < before] if before else [])]
        ends = [
            row[0]
            for group in groups
            for row in store.read(
                select(loci.c.key)
                .where(_among(loci, group), *inside)
                .distinct()
                .order_by("key")
                .offset(size - 1)
                .limit(1)
            )
        ]
        last = min(ends, default=None)
        page: dict[int, PackedLoci] = {}
        for group in groups:
            statement = _in_range(group, "<=" if last else "<" if before else "")
            page |= _by_dataset(store.probe(statement, after, *filter(None, [last or before])))
        if page:
            yield dict(sorted(page.items()))
        if last is None:
            return
        after = last


@functools.lru_cache(maxsize=256)
def _in_range(datasets: tuple[int, ...], upper_test: str) -> ClauseElement:
    upper = [loci.c.key.op(upper_test)(bindparam("upper"))] if upper_test else []
    inside = (_among(loci, datasets), loci.c.key > bindparam("after"), *upper)
    return select(loci).where(*inside).order_by(loci.c.dataset, loci.c.key)


def small_datasets_loci(store: Store, datasets: Sequence[DatasetRecord]) -> dict[str, str]:
    """Names by key, for searching and suggesting."""
    small = [dataset.id for dataset in datasets if dataset.loci <= SMALL_DATASET]
    return dict(map(tuple, store.read(select(loci.c.key, loci.c.name).where(_among(loci, small)).distinct())))


def keys_of_rs_numbers(store: Store, datasets: Sequence[DatasetRecord], numbers: Sequence[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    holders = _among(rs_numbers, [dataset.id for dataset in datasets if dataset.variants])
    for start in range(0, len(numbers), 10_000):
        wanted = rs_numbers.c.number.in_(numbers[start : start + 10_000])
        for number, key in store.read(select(rs_numbers.c.number, rs_numbers.c.key).where(holders, wanted).distinct()):
            found[number].append(key)
    return {number: sorted(keys) for number, keys in found.items()}


def append_loci(connection: Connection, dataset: int, packed: PackedLoci) -> None:
    append(connection, loci, [[dataset] * len(packed.keys), *packed])


def append_rs_numbers(connection: Connection, dataset: int, numbers: Sequence[int], keys: Sequence[str]) -> None:
    append(connection, rs_numbers, [[dataset] * len(keys), numbers, keys])


def append(connection: Connection, table: Table, columns: Sequence[Sequence[Any]]) -> None:
    """Insert rows, given as the table's columns, by the driver's quickest way. Core takes four times as long."""
    driver: Any = connection.connection.driver_connection
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    width, length = len(columns), len(columns[0])
    if connection.dialect.name == "postgresql":
        with driver.cursor() as cursor, cursor.copy(f"COPY {table.name} ({names}) FROM STDIN BINARY") as copy:
            copy.set_types([c.type.compile(connection.dialect).split()[0].lower() for c in table.columns])
            for row in zip(*columns, strict=True):
                copy.write_row(row)
        return
    values: list[Any] = [None] * (width * length)
    for at, column in enumerate(columns):
        values[at::width] = column
    for start in range(0, length, 1000):
        some = values[start * width : (start + 1000) * width]
        marks = ",".join(itertools.repeat(f"({','.join('?' * width)})", len(some) // width))
        driver.execute(f"INSERT OR FAIL INTO {table.name} ({names}) VALUES {marks}", some)
