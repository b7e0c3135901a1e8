"""A passport's seal: the SHA-256 of its own text, written on its last line.

The check needs nothing but the stored text, so it holds whatever a later release would write. It shows an edit;
it is no signature, since whoever may edit the document may also compute a new seal.
"""

import hashlib


def sealed(evidence: str) -> tuple[str, str]:
    """The text to store, and its seal."""
    seal = _digest(evidence)
    return f"{_canonical(evidence)}\n\n{_last_line(seal)}\n", seal


def seal_holds(text: str, seal: str) -> bool:
    evidence, _, last = _canonical(text).rpartition("\n")
    return last == _last_line(seal) and _digest(evidence) == seal


def _last_line(seal: str) -> str:
    return f"`sha256:{seal}`"


def _digest(evidence: str) -> str:
    return hashlib.sha256(_canonical(evidence).encode(errors="surrogatepass")).hexdigest()


def _canonical(text: str) -> str:
    """Stores and editors change line endings and trailing space, and neither changes what is said."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))
