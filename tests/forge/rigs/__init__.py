"""One rig for each forge. A module here has `rig(request, tmp_path)`, a generator that yields a `Rig` (see rig.py)."""

RIGS = [
    "gitea",
    "github",
    "gitlab",
]
