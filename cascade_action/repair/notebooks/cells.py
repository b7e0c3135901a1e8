"""What both kinds of file are taken apart into."""

from enum import Enum, auto
from typing import NamedTuple

from cascade_action.repair.placeholders.rendering import Rendering


class Language(Enum):
    PYTHON = auto()
    SQL = auto()
    PROSE = auto()  # or anything else that reads no table
    OTHER = auto()  # left to the text search


class NotebookCell(NamedTuple):
    """A cell as it was typed, with any magic."""

    source: Rendering
    language: Language  # unless a magic says otherwise
    start: int  # in the file
    end: int
    is_one_magic: bool = False  # `%sql` stands for the whole cell, as `%%sql` does
