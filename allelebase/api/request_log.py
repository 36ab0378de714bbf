"""The server's log. It holds no query, body or header, and so no profile, token or password."""

import logging
import time
import traceback

log = logging.getLogger("allelebase")


def log_request(client: str | None, method: str, route: object, status: int, started: float) -> None:
    """`route` is the pattern that matched, never the path that was typed."""
    if log.isEnabledFor(logging.INFO):
        milliseconds = 1000 * (time.perf_counter() - started)
        line = f"{client} {method} {route} {status} {milliseconds:.1f} ms"
        log.handle(logging.LogRecord(log.name, logging.INFO, "", 0, line, None, None))


def log_failure(error: BaseException) -> None:
    """Without the error's own text, which could quote a profile."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
