"""The use cases behind the commands and pages, and their wiring."""
