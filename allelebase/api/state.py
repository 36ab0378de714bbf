"""What a running application holds."""

from typing import TYPE_CHECKING, NamedTuple

from flask import current_app

from allelebase.service.database import Database

if TYPE_CHECKING:
    from allelebase.api.access import Policy

STATE = "allelebase"


class State(NamedTuple):
    database: Database
    policy: "Policy"


def state() -> State:
    found: State = current_app.extensions[STATE]
    return found
