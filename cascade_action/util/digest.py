"""Short digests, for ids and for recognising a text. They are stored, so the recipe never changes."""

import hashlib


def digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:10]
