"""Numbers as people read them, the same in the terminal and on the pages."""

import math


def figure(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        # A probability just short of one must not be shown as certain.
        return f"{value:.{6 if not 0.99999 < value < 1 else min(3 - int(math.log10(1 - value)), 17)}g}"
    return str(value)


def power_of_ten(log10: float) -> str:
    """A number of any size, from its logarithm."""
    if -4 < log10 < 6:
        return f"{10**log10:,.0f}" if log10 >= 4 else f"{10**log10:.4g}"
    mantissa, _, carry = f"{10 ** (log10 % 1):.3e}".partition("e")
    return f"{mantissa}e{math.floor(log10) + int(carry):+03}"
