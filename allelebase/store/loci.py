"""Reading and appending datasets' packed loci."""

import functools
import itertools
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Connection, Table, bindparam, literal_column, select

from allelebase.genetics.packing import PackedLoci
from allelebase.store.connection import Store
from allelebase.store.history import DatasetRecord
from allelebase.store.schema import loci, rs_numbers

# Datasets up to this many loci are searched together; each larger one is walked along its index.
SMALL_DATASET = 5_000
_KEYS_AT_ONCE = 512
# Keys are printable, so these sort after every key, and between a key and the next.
_AFTER_ALL, _JUST_AFTER = "\U0010ffff", "\x01"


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


def _by_dataset(rows: list[Any]) -> dict[int, PackedLoci]:
    if not rows:
        return {}
    rows.sort(key=itemgetter(0))
    datasets, *columns = (list(map(itemgetter(at), rows)) for at in range(len(rows[0])))
    runs = {d: slice(bisect_left(datasets, d), bisect_right(datasets, d)) for d in dict.fromkeys(datasets)}
    return {dataset: PackedLoci(*(column[run] for column in columns)) for dataset, run in runs.items()}


def scan(
    store: Store, datasets: Sequence[DatasetRecord], size: int, after: str = "", before: str | None = None
) -> Iterator[dict[int, PackedLoci]]:
    """All loci between two keys, in order, in pages that hold up to `size` loci of each dataset."""
    large = [dataset.id for dataset in datasets if dataset.loci > SMALL_DATASET]
    small = tuple(dataset.id for dataset in datasets if dataset.loci <= SMALL_DATASET)
    before = before or _AFTER_ALL
    while True:
        # A page ends at the earliest key where any dataset's share of it is full.
        last, rows = None, list[Any]()
        if small:
            keys = select(loci.c.key).where(_among(loci, small), loci.c.key > after, loci.c.key < before).distinct()
            last = next((row[0] for row in store.read(keys.order_by("key").offset(size - 1).limit(1))), None)
        for dataset in large:
            some = store.probe(_in_range((dataset,), size), after, before if last is None else last + _JUST_AFTER)
            last = some[-1][1] if len(some) == size else last
            rows = some if not rows else [row for row in rows if last is None or row[1] <= last] + some
        if small:
            rows += store.probe(_in_range(small, None), after, before if last is None else last + _JUST_AFTER)
        if rows:
            yield _by_dataset(rows)
        if last is None:
            return
        after = last


@functools.lru_cache(maxsize=256)
def _in_range(datasets: tuple[int, ...], most: int | None) -> ClauseElement:
    inside = (_among(loci, datasets), loci.c.key > bindparam("after"), loci.c.key < bindparam("before"))
    statement = select(loci).where(*inside).order_by(loci.c.dataset, loci.c.key)
    return statement if most is None else statement.suffix_with(f"LIMIT {int(most)}")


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
