"""Keeps text from being a command to GitLab.

In a description or a comment, GitLab runs a line such as `/merge` or `/label ~x` with its writer's rights. The slash
must be the line's first character, once carriage returns are dropped. Releases differ in the names that they know
and in how they find code blocks, so neither is relied on.
"""

import re

_COMMAND = re.compile(r"^(?=/(?!cascade\b)\w+(?!\S))", re.MULTILINE)


def without_quick_actions(text: str) -> str:
    """Indents each line that could be one by a space, which a paragraph does not show and code does not mind.

    The first line is escaped instead, as a space there would be stripped. Cascade's own commands, which GitLab
    does not know, stay as they are for people to copy.
    """
    return _COMMAND.sub(lambda found: " " if found.start() else "\\", text.replace("\r", ""))
