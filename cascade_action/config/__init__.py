"""The action's settings, and the pipeline file that holds them."""
