"""The production server."""

import functools
import ipaddress
import socket

import click

import allelebase
from allelebase.cli.common import db_option, location
from allelebase.cli.output import say


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes.")
@click.option("--public", is_flag=True, help="Let anyone read without a token.")
@click.option("--trusted-host", multiple=True, help="A reverse proxy's name for this server. Repeatable.")
@click.option("--quiet", is_flag=True, help="Keep no log of requests.")
@db_option
def serve(host: str, port: int, workers: int, public: bool, trusted_host: tuple[str, ...], quiet: bool) -> None:
    """Serve the pages and the REST API. The default database is created if it is missing.

    \b
    Examples:
      allelebase serve
      allelebase serve --host 0.0.0.0 --workers 4 --db postgresql://lab@localhost/alleles
    """
    import secrets

    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from allelebase.api.access import Policy
    from allelebase.server import load
    from allelebase.service.administration import is_missing_default

    address = _free_address(host, port)
    if is_missing_default(location()):
        say("Creating the database, with the reference data.")
        allelebase.init().close()
    with allelebase.open(location()) as database:
        say(f"Database: {database.location}, revision {database.revision}")
    loopback = ipaddress.ip_address(address).is_loopback
    hosts = tuple(name.lower().partition(":")[0] for name in trusted_host)
    policy = Policy(loopback, public, hosts, secrets.token_urlsafe(24) if loopback and not hosts else None)
    url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
    say(f"Serving {url}  (API explorer: {url}/docs)")
    if policy.sign_in_secret:
        say(f"To import from the pages, sign in once: {url}/sign-in?link={policy.sign_in_secret}")
    if not (loopback or public):
        say("Reads need a token too. `allelebase token create NAME --read-only` makes one; --public opens them.")
    Granian(
        "allelebase",
        address=address,
        port=port,
        interface=Interfaces.ASGI,
        workers=workers,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=60,
    ).serve(target_loader=functools.partial(load, location(), policy, quiet), wrap_loader=False)


def _free_address(host: str, port: int) -> str:
    """The server shares ports by design, so without this a second one would silently take half the requests."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host."
        ) from error
    return str(address[0])


COMMANDS = [serve]
