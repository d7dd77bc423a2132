"""Hashes that are stored in users' files, so their form must never change."""

import hashlib
import json


def digest(*parts: object) -> str:
    """The first 16 digits of the SHA-256 of the parts as JSON."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
