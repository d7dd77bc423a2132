"""A paper on the user's records, and the check of figures that were printed before.

records → contents (tables and prose) → source and latex → typeset; build runs them
claims → recompute (one figure) and pairing (the judges' names) → check
"""
