"""Makes a commit again through GitHub's API, where GitHub signs what an App commits in its own name.

Only objects are made and no ref is moved, so a crash leaves nothing to clear up. The caller pushes the new commit
with git, since the API cannot move a branch on condition that it is still where it was.
"""

from base64 import b64encode
from contextlib import suppress

from cascade_action.errors import Refused
from cascade_action.forge.github.api import GitHubApi
from cascade_action.forge.github.replies import GitObject, NewCommit
from cascade_action.git.checkout import Checkout
from cascade_action.git.objects import TreeEntry


class CommitSigner:
    def __init__(self, checkout: Checkout, api: GitHubApi) -> None:
        self._checkout = checkout
        self._api = api
        self._uploaded: set[str] = set()  # so that a commit of more blobs than the rate limit allows gets done

    def signed(self, repo_path: str, commit: str) -> str:
        """A signed copy of a commit, fetched into the checkout. Raises `Refused` if GitHub makes none."""
        checkout = self._checkout
        parent, tree = checkout.resolve(f"{commit}~"), checkout.tree(commit)
        entries = [self._entry(repo_path, path, *file) for path, file in checkout.written(parent, commit).items()]
        if entries:
            base = checkout.tree(parent)
            made = self._api.write("POST", f"{repo_path}/git/trees", GitObject, base_tree=base, tree=entries)
            self._uploaded.clear()
            if made.sha != tree:
                raise Refused("GitHub's copy of its files is not the same")
        fields = {"message": checkout.message(commit), "tree": tree, "parents": [parent]}
        copy = self._api.write("POST", f"{repo_path}/git/commits", NewCommit, **fields)
        if not copy.is_verified:
            raise Refused("this server does not sign commits")
        fetched = checkout.fetch(copy.sha)
        if (checkout.tree(fetched), checkout.parent(fetched)) != (tree, parent):
            raise Refused("GitHub's copy of it is not the same")
        return fetched

    def _entry(self, repo_path: str, path: str, entry: TreeEntry, content: bytes) -> dict[str, str]:
        """A file's entry for a new tree. Text is sent inline; any other content is first uploaded as a blob."""
        fields = {"path": path.encode(errors="replace").decode(), "mode": entry.mode, "type": "blob"}
        if content and b"\0" not in content:
            with suppress(UnicodeDecodeError):
                return fields | {"content": content.decode()}
        if entry.blob not in self._uploaded:
            encoded = b64encode(content).decode()
            self._api.write("POST", f"{repo_path}/git/blobs", GitObject, content=encoded, encoding="base64")
            self._uploaded.add(entry.blob)
        return fields | {"sha": entry.blob}
