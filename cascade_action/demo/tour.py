"""Runs the real pipeline on the demo company, and tells what it finds in the journal and the catalog."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console, RenderableType
from rich.text import Text

from cascade_action.app import runs, wiring
from cascade_action.app.incidents import audit_passport, status
from cascade_action.config import pipeline_file
from cascade_action.demo.company import EVENTS, merge
from cascade_action.model.incident import Incident, State
from cascade_action.model.urns import short_name
from cascade_action.report import assets, terminal, words


class Tour:
    def __init__(self, config_path: Path, console: Console) -> None:
        self._pipeline = pipeline_file.load(config_path)
        self._console = console

    def replay_events(self) -> None:
        runs.replay(self._pipeline, self._pipeline.path.with_name(EVENTS))

    def show_proposals(self) -> None:
        label = Text(" DEMO DATA ", "bold black on yellow")
        self._console.print(label, "The company is invented; the pipeline is the real one.")
        incidents = self._incidents()
        self._print_part(
            "1. DataHub ingests the warehouse, and Cascade hears of it", map(terminal.summary_line, incidents)
        )
        for incident in self._harmful():
            self._print_part("2. The evidence", terminal.changes(incident))
            self._print_part("3. What it breaks", terminal.impact(incident, rows=None))
            self._print_part("4. A pull request in each repository that reads the column", terminal.repairs(incident))
            self._print_part("5. The record in the catalog", [*terminal.risk(incident), *self._record(incident)])

    def merge_and_sync(self) -> None:
        repos = {repo.name: repo for repo in self._pipeline.config.repos}
        for incident in self._incidents():
            for progress in incident.progress:
                if progress.pull_request:
                    merge(repos[progress.repo], progress.pull_request.branch)
        runs.sync(self._pipeline)

    def show_outcome(self) -> None:
        for incident in self._harmful():
            title = "6. The reviewers merge, and Cascade looks again"
            self._print_part(title, [terminal.summary_line(incident), *self._record(incident)])

    def suggest_next_steps(self, kept: Path | None) -> None:
        steps = [("cascade init", "try it on your own project, as a dry run")]
        if kept:
            config = shlex.quote(str(kept / self._pipeline.path.name))
            steps.append((f"cascade serve -c {config}", "see this demo in the browser"))
        else:
            steps.append(("cascade demo --serve", "see this demo in the browser"))
        self._print_part("Next", [terminal.grid(steps)])

    def _record(self, incident: Incident) -> list[RenderableType]:
        catalog = wiring.open_real_catalog(self._pipeline)
        checked = audit_passport(self._pipeline, incident)
        names = {incident.dataset: short_name(incident.dataset)}
        names |= {asset.urn: asset.name for asset in assets.affected([incident])}
        tagged: dict[str, list[str]] = {}
        for urn, aspects in catalog.aspects(names, ["globalTags"]).items():
            for entry in aspects["globalTags"]["tags"]:
                tagged.setdefault(short_name(entry["tag"]), []).append(names[urn])
        tags = [(tag, words.series(on, most=1)) for tag, on in sorted(tagged.items()) if tag.startswith("cascade:")]
        return [*terminal.passport(incident, checked), terminal.grid(tags)]

    def _incidents(self) -> list[Incident]:
        return status(self._pipeline.config).incidents

    def _harmful(self) -> list[Incident]:
        return [incident for incident in self._incidents() if incident.state is not State.HARMLESS]

    def _print_part(self, title: str, contents: Iterable[RenderableType]) -> None:
        self._console.print(terminal.part(title, contents))
