"""The forge for GitHub."""
