"""A file's bytes, unzipped if need be, within the limits."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, AnyStr

from isal import igzip, isal_zlib

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge

Progress = Callable[[str, float], None]

_DAMAGE: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error)
BLOCK = 4 * 2**20
_BGZF_END = bytes.fromhex("1b0003000000000000000000")


@dataclass(frozen=True)
class Source:
    """`name` is what the user calls the file, which for an upload is not its path."""

    path: Path
    name: str
    progress: Progress = lambda stage, done: None

    @cached_property
    def start(self) -> bytes:
        """Enough to tell what the file is."""
        with self.opened() as stream:
            return stream.read(256 * 2**10)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        try:
            raw = self.path.open("rb")
        except OSError as error:
            raise InvalidInput(f"Cannot read {self.name}: {error.strerror}.") from error
        with raw:
            try:
                with io.BufferedReader(_Watched(raw, self), 2**16) as stream:
                    yield stream
            except _DAMAGE as error:
                raise InvalidInput(f"{self.name} is cut short or damaged. Copy or download it again.") from error

    def blocks(self, stream: IO[AnyStr]) -> Iterator[AnyStr]:
        """A few megabytes of whole lines at a time."""
        while block := stream.read(BLOCK):
            yield block + self.line(stream)

    def line(self, stream: IO[AnyStr]) -> AnyStr:
        line = stream.readline(limits.LINE_CHARACTERS)
        if len(line) == limits.LINE_CHARACTERS:
            raise TooLarge(f"{self.name} has a line longer than {limits.LINE_CHARACTERS:,} characters.")
        return line


class _Watched(io.RawIOBase):
    """Reports progress, and stops a file that unzips beyond reason."""

    def __init__(self, raw: io.BufferedReader, source: Source) -> None:
        self._raw, self._source, self._given = raw, source, 0
        self._size = source.path.stat().st_size or 1
        magic = raw.read(16)
        if magic.startswith(b"\x1f\x8b") and magic[12:14] == b"BC":
            # A bgzip file cut between two blocks would otherwise pass for a whole one.
            raw.seek(-len(_BGZF_END), io.SEEK_END)
            if raw.read() != _BGZF_END:
                raise EOFError
        raw.seek(0)
        unzipping: Any = igzip.IGzipFile
        self._stream = unzipping(fileobj=raw) if magic.startswith(b"\x1f\x8b") else raw

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        self._given += size
        taken = self._raw.tell()
        if self._given > min(limits.DECOMPRESSED_BYTES, 2**24 + limits.EXPANSION_RATIO * taken):
            raise TooLarge(
                f"{self._source.name} unzips to over {limits.EXPANSION_RATIO} times its size, or to over "
                f"{limits.DECOMPRESSED_BYTES >> 30} GB. If it is real data, unzip or split it first."
            )
        self._source.progress("Reading", taken / self._size)
        return size
