"""The first ten minutes: writing a pipeline, examining a set-up, and recording events to try it on."""
