"""The optimiser behind the learned prior."""

import numpy as np

from allelebase.arrays import Floats


def maximise(w: Floats, c: Floats, m: Floats, rates: Floats, start: Floats) -> Floats:
    """The u > 0 that maximises Σ wᵢ·log(cᵢ + mᵢ·u) − rates·u, by Newton's method on log u.

    The result is rounded to six digits, so that the last bits of one machine's arithmetic do not show.
    """
    u = start
    for _ in range(200):
        inside = c + m @ u
        slopes = m * u / inside[:, None]
        gradient = w @ slopes - rates * u
        curvatures, axes = np.linalg.eigh((slopes.T * w) @ slopes - np.diag(np.minimum(gradient, 0)))
        step = axes @ (gradient @ axes / np.maximum(np.abs(curvatures), 1e-9))
        longest = np.abs(step).max()
        if longest < 1e-8:
            break
        step *= min(1, 3 / longest)
        for _ in range(30):
            change = u * np.expm1(step)
            if w @ np.log1p(m @ change / inside) >= rates @ change:
                break
            step /= 2
        else:
            break
        u = u + change
    return np.array([float(f"{weight:.6g}") for weight in u])
