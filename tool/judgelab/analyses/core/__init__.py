"""What the analyses share: the panel as arrays, the reference, and intervals for pandas."""
