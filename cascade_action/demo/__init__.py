"""The demo: an invented company on disk, for the real pipeline to run on."""

from cascade_action.demo.company import EVENTS, PIPELINE_NAME, build, merge
