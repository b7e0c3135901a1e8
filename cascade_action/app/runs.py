"""Runs Cascade to a standstill, for commands that end: on recorded events, or on none."""

import logging
from contextlib import closing
from pathlib import Path

from cascade_action.app import wiring
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.errors import CascadeError
from cascade_action.util import clock
from cascade_action.util.mistakes import first_problem


def replay(pipeline: PipelineFile, events: Path) -> None:
    """Runs the events through the framework's own pipeline and the file's filters, as the daemon would."""
    from datahub_actions.pipeline.pipeline import Pipeline, PipelineException
    from pydantic import ValidationError

    kept = {key: pipeline.block(key) for key in ("filter", "filters", "transform", "action", "datahub")}
    own = {
        "name": "cascade",
        "source": {"type": "cascade_replay", "config": {"path": str(events)}},
        "options": {"failure_mode": "THROW", "failed_events_dir": str(pipeline.config.state_dir / "failed")},
    }
    try:
        run = Pipeline.create(kept | own)
    except ValidationError as error:
        raise CascadeError(f"{pipeline.path}: {first_problem(error)}") from None
    except Exception as error:  # the framework wraps whatever a plugin raises
        raise CascadeError(f"{pipeline.path}: {_first_cause(error)}") from error
    with closing(run), _LoggedFailure() as failure:
        try:
            run.run()
        except PipelineException as error:
            raise failure.cause or error from None


def sync(pipeline: PipelineFile) -> None:
    from cascade_action.reconcile.worker import Reconciler

    catalog = wiring.open_catalog(pipeline)
    with closing(wiring.open_journal(pipeline.config)) as journal:
        Reconciler(pipeline.config, journal, catalog).sync(clock.now())


def _first_cause(error: BaseException) -> BaseException:
    return error if isinstance(error, CascadeError) or error.__cause__ is None else _first_cause(error.__cause__)


class _LoggedFailure(logging.Filter):
    """The framework logs what `act` raised and then raises something else. This takes the first from its log."""

    _logger = logging.getLogger("datahub_actions.pipeline.pipeline")
    cause: BaseException | None = None

    def __enter__(self) -> "_LoggedFailure":
        self._logger.addFilter(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._logger.removeFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            self.cause = record.exc_info[1].__cause__
        return self.cause is None
