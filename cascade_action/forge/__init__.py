"""Git checkouts, and the forges where pull requests are opened."""
