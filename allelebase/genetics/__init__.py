"""Labels, count tables, priors, posteriors, match probability and diversity. Pure functions over arrays."""
