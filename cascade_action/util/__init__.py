"""Time, text, files and metrics: what any program needs."""
