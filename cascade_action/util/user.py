"""Who runs this command."""

import os

import psutil


def user_name() -> str:
    """In GitHub Actions and GitLab CI, the login of who started the job."""
    return os.environ.get("GITHUB_ACTOR") or os.environ.get("GITLAB_USER_LOGIN") or psutil.Process().username()
