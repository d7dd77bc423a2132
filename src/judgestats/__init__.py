"""Statistics for judges: arrays in, an `Estimate` out."""
