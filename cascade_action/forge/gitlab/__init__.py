"""The forge for GitLab. It needs the `gitlab` extra."""
