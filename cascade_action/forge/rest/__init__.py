"""The part of GitHub's REST API that Gitea and Forgejo have too. Their two forges build on it."""
