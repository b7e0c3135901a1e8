"""What two column names say about each other."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")

Words = frozenset[str]


class Likeness(IntEnum):
    NONE = 0
    GENERIC = 1  # they share only a word such as `id`
    RELATED = 2  # they share a word that means something
    SAME = 3  # the same words, in another style or order


@lru_cache(maxsize=65_536)
def words(name: str) -> Words:
    """The stems of a name's words: `CreatedDates` and `date_create` have the same."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold()
    return frozenset(_ENDING.sub("", re.sub("ie[sd]$", "y", word)) for word in _WORD.findall(spaced))


# Words that restate a column's type, so that adding or removing one leaves its meaning alone.
_FILLERS = words("at on is has flag ts dt date time timestamp datetime")
_COMMON = _FILLERS | words("id key uuid name type code count num number of to by in for")
# Exchanging one of these words for another of its group changes what the values mean.
_ALTERNATIVES = tuple(
    words(group)
    for group in (
        "first last",
        "min max avg sum",
        "start end",
        "from to",
        "old new",
        "previous next",
        "gross net",
        "enable disable skip",
        "active inactive",
        "show hide",
        "visible hidden",
        "allow deny disallow",
        "include exclude",
        "created updated deleted",
        "billing shipping",
        "cents dollars",
        "usd eur gbp jpy cad aud chf cny inr",
        "ms seconds minutes hours days weeks months years",
        "bytes kb mb gb",
        "kg lb",
        "km miles",
        "utc local",
    )
)


def likeness(old: str, new: str) -> Likeness:
    ours, theirs = words(old), words(new)
    if letters(old) == letters(new) or (ours - _FILLERS and ours - _FILLERS == theirs - _FILLERS):
        return Likeness.SAME
    shared = ours & theirs
    if is_telling(shared) or (shared and shared in (ours, theirs)) or _abbreviates(ours ^ theirs):
        return Likeness.RELATED
    return Likeness.GENERIC if shared else Likeness.NONE


def share_a_word(one: str, other: str) -> bool:
    """A word that only restates a type, such as `at` or `date`, does not count."""
    return bool((words(one) & words(other)) - _FILLERS)


def is_telling(some: Words) -> bool:
    """Whether any of these words says what a column is about, as `id` and `code` do not."""
    return bool(some - _COMMON)


def overlap(old: str, new: str) -> float:
    """The share of their words that both names hold."""
    return len(words(old) & words(new)) / max(len(words(old) | words(new)), 1)


def edit(old: str, new: str) -> tuple[Words, Words]:
    """The words that went and those that came."""
    return words(old) - words(new), words(new) - words(old)


def contrast(old: str, new: str) -> bool:
    """Whether the names state different things of one sort: `first` and `last`, `usd` and `eur`, 7 and 30."""
    went, came = edit(old, new)
    if any(map(str.isdigit, went)) and any(map(str.isdigit, came)):
        return True
    return any(went & group and came & group for group in _ALTERNATIVES)


@lru_cache(maxsize=65_536)
def letters(name: str) -> str:
    """A name without its style: `userid` for `user_id` and `userId`."""
    return "".join(_WORD.findall(unicodedata.normalize("NFKC", name).casefold())) or name


def _abbreviates(differing: Words) -> bool:
    """Whether the only two words that differ are such as `qty` and `quantity`."""
    if len(differing) != 2:
        return False
    short, long = sorted(differing, key=lambda word: (len(word), word))
    rest = iter(long)
    return len(short) >= 3 and short[0] == long[0] and all(letter in rest for letter in short)
