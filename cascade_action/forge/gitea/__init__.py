"""The forge for Gitea and Forgejo."""
