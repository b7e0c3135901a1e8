"""Who may give Cascade commands in a comment."""

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import Refused
from cascade_action.forge.protocol import Forge
from cascade_action.model.comment import Comment

MOST_REFUSALS = 10  # replies on one thread, after which strangers cannot use up the forge's allowance for writes


def why_not_allowed(comment: Comment, forge: Forge, config: ForgeConfig) -> str:
    """Why its author may give no command; empty if they may. Raises `Unavailable` while the forge is down."""
    listed = {user.removeprefix("@").lower() for user in config.allowed_users}
    # A login may be all digits, and must not pass for someone else's id.
    if str(comment.author_id) in listed or (comment.author.lower() in listed and not comment.author.isdecimal()):
        return ""
    try:
        may_write = forge.may_write(comment)
    except Refused as error:
        advice = "an operator can list the account under forge.allowed_users"
        return f"Cascade cannot tell who has write access ({error}); {advice}"
    return "" if may_write else "commands count only from people with write access to this repository"
