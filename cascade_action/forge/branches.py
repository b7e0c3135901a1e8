"""The part of a forge that is plain git."""

from collections.abc import Mapping

from cascade_action.git.checkout import Checkout


class Branches:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def heads(self) -> Mapping[str, str]:
        return self._checkout.heads()

    def head_ref(self, number: int) -> str:
        return f"refs/pull/{number}/head"

    def signed(self, commit: str) -> str:
        return commit

    def push(self, branch: str, commit: str, expected: str | None) -> None:
        self._checkout.push(branch, commit, expected)

    def delete(self, branch: str, expected: str) -> None:
        self._checkout.delete(branch, expected)
