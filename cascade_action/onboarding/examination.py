"""The steps of `cascade doctor`. None writes to a forge, a catalog or Kafka, and one that fails stops no other."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from cascade_action.analysis import Resolver
from cascade_action.analysis.fetching import snapshot_at
from cascade_action.analysis.files import from_root, searched_files
from cascade_action.app import wiring
from cascade_action.catalog.gms import DOCUMENTS_SINCE, GmsCatalog
from cascade_action.catalog.gms_http import NoSuchRoute
from cascade_action.catalog.protocol import Catalog
from cascade_action.config import pipeline_file
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.config.settings import Mode, RepoConfig
from cascade_action.errors import CascadeError, Refused, system_fault
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import AnalysedRepo, load_rules
from cascade_action.model.event import SCHEMA
from cascade_action.model.urns import dataset_key
from cascade_action.onboarding import cloud, delivery, framework
from cascade_action.onboarding.coverage import coverage
from cascade_action.onboarding.diagnosis import Diagnosis, failed, ok, unknown, warning
from cascade_action.onboarding.privileges import privileges
from cascade_action.onboarding.readers import files_by_format, likely_readers
from cascade_action.onboarding.topic import OffsetRange, Topic
from cascade_action.report.words import count, series
from cascade_action.util.files import local_path

Step = Callable[[], Iterator[Diagnosis]]

_MESSAGES_TRIED = 5


def examine(path: Path, timeout: float) -> Iterator[tuple[str, Diagnosis]]:
    """Each finding, after the name of its step."""
    try:
        pipeline_file.require_variables(path)
        examination = _Examination(pipeline_file.load(path), timeout)
    except CascadeError as error:
        yield from (("pipeline", failed(problem)) for problem in str(error).splitlines())
        yield "the rest", unknown("nothing else is examined until the pipeline can be read")
        return
    with closing(examination):
        for name, step in examination.steps():
            try:
                yield from ((name, finding) for finding in step())
            except CascadeError as error:
                yield name, failed(str(error))
            except OSError as error:
                yield name, failed(f"{system_fault(error)}; check that Cascade's user may use it")


class _Examination:
    def __init__(self, pipeline: PipelineFile, timeout: float) -> None:
        self._pipeline = pipeline
        self._config = pipeline.config
        self._timeout = timeout
        self._daemon = framework.pipeline_config(pipeline)
        # What earlier steps found, for the last one.
        self._catalog: Catalog | None = None
        self._watched: list[str] = []
        self._repositories: list[AnalysedRepo] = []

    def steps(self) -> Iterator[tuple[str, Step]]:
        yield "pipeline", self._file
        yield "delivery", self._delivery
        yield "source", self._source
        yield "journal", self._journal
        yield "catalog", self._datahub
        for repo in self._config.repos:
            yield f"repo {repo.name}", partial(self._repository, repo)
        yield "mapping", self._mapping

    def close(self) -> None:
        if isinstance(self._catalog, GmsCatalog):
            self._catalog.close()

    def _file(self) -> Iterator[Diagnosis]:
        framework.require_readable(self._pipeline.path)
        load_rules(self._config.risk_rules)
        yield ok(f"{self._pipeline.path} is valid, in {self._config.mode} mode")
        for table, path in self._config.check.samples.items():
            if not path.is_file():
                yield failed(f"check.samples.{table}: {path} is not a file; paths start at the working directory")
        untried = {
            "webhook_url": self._config.webhook_url,
            "language_model": self._config.language_model,
            "verify_command": any(repo.verify_command for repo in self._config.repos),
        }
        for key in (key for key, given in untried.items() if given):
            yield unknown(f"whether `{key}` works: trying it would not be free of effects")

    def _delivery(self) -> Iterator[Diagnosis]:
        hazards = list(delivery.hazards(self._daemon, self._pipeline.block("options") or {}))
        yield from hazards or [ok("no setting loses events")]

    def _source(self) -> Iterator[Diagnosis]:
        source = self._daemon.source
        if source.type == "kafka":
            with closing(Topic(self._pipeline, f"{self._daemon.name}-doctor", self._timeout)) as topic:
                yield from self._kafka(topic)
        elif source.type == cloud.SOURCE_TYPE:
            yield from cloud.poll(self._daemon)
        elif source.type == "cascade_replay":
            path = local_path(str((source.config or {}).get("path", "")))
            remedy = "set `source.config.path` to a file that `cascade record` made"
            yield ok(f"the recording is {path}") if path.is_file() else failed(f"{path} is not a file; {remedy}")
        else:
            yield unknown(f"whether a source of type `{source.type}` can be reached")

    def _kafka(self, topic: Topic) -> Iterator[Diagnosis]:
        spans = topic.spans()
        held = sum(span.end - span.start for span in spans)
        yield ok(f"{topic.name} at {topic.bootstrap} holds {count(held, 'message')}")
        newest = [
            OffsetRange(span.partition, max(span.start, span.end - _MESSAGES_TRIED), span.end) for span in spans[:3]
        ]
        problems = [message.problem for span in newest for message in topic.read(span)]
        if not problems:
            yield unknown("whether the schema registry works: the topic has no message to decode")
        elif all(problems):
            yield failed(f"no recent message can be read, as {problems[-1]}; check the topic and `schema_registry_url`")
        else:
            yield ok("the schema registry decodes recent messages")
        group = topic.daemon_group or self._daemon.name
        yield unknown(f"whether this user may join the group `{group}`: trying would disturb a running daemon")

    def _journal(self) -> Iterator[Diagnosis]:
        try:
            wiring.open_journal(self._config).close()
        except CascadeError as error:
            yield failed(f"{error}; check `{'journal_url' if self._config.journal_url else 'state_dir'}`")
        else:
            yield ok("PostgreSQL answers" if self._config.journal_url else f"SQLite in {self._config.state_dir}")

    def _datahub(self) -> Iterator[Diagnosis]:
        catalog = self._catalog = wiring.open_real_catalog(self._pipeline)
        if not isinstance(catalog, GmsCatalog):
            yield self._list_datasets(catalog)
            return
        try:
            yield self._release(catalog.version())
            yield self._list_datasets(catalog)
        except CascadeError as error:
            remedy = "check `datahub.server`"
            if isinstance(error, Refused) and not isinstance(error, NoSuchRoute):
                remedy = "give `datahub.token` a token that may view every entity"
            yield failed(f"{error}; {remedy}")
        if self._watched:
            yield from privileges(self._daemon, self._watched[0], self._config.raise_incidents)

    def _release(self, version: str) -> Diagnosis:
        digits = re.match(r"v?([1-9]\d*)\.(\d+)", version)
        if not digits:  # DataHub Cloud, too, counts from 0.x
            return unknown(f"whether DataHub {version} has documents, which passports need; 1.4 and later do")
        if (int(digits[1]), int(digits[2])) < DOCUMENTS_SINCE:
            return self._for_apply(f"DataHub {version} has no documents to hold passports; upgrade to 1.4 or later")
        return ok(f"DataHub {version}")

    def _list_datasets(self, catalog: Catalog) -> Diagnosis:
        datasets = catalog.find_datasets("")
        watched = list(filter(self._config.watches, datasets))
        catalog.aspects(watched[:1], (SCHEMA,))
        catalog.incoming(watched[:1], ("DownstreamOf",))
        self._watched = watched
        if not datasets:
            return warning("the catalog shows no dataset; ingest your warehouse, or let the token view it")
        if not watched:
            envs = series(sorted({key.env for key in map(dataset_key, datasets) if key}))
            return failed(f"none of {count(len(datasets), 'dataset')} in {envs} is watched; check `envs` and `ignore`")
        return ok(f"watching {len(watched):,} of {count(len(datasets), 'dataset')}; schemas and lineage can be read")

    def _repository(self, repo: RepoConfig) -> Iterator[Diagnosis]:
        remote = HostedRepo(repo, self._config)
        tables = Resolver(self._catalog, self._config).tables if self._catalog else lambda _: []
        snapshot = snapshot_at(remote, commit := remote.refresh(), self._config, tables)
        files = snapshot.files
        if found := files_by_format(snapshot.codebase()):
            yield ok(f"{repo.branch} has {found} in `{repo.project_dir}`")
        else:
            yield ok(f"{repo.branch} has no code to repair in `{repo.project_dir}`, so it is only searched as text")
        searched = searched_files(remote.checkout.files(commit), repo, self._config.repos)
        if outside := likely_readers(searched, {from_root(repo, path) for path in files}):
            yield warning(
                f"code outside `{repo.project_dir}` is only searched as text: {series(outside)}. To have it repaired, "
                f"add an entry with the same `url`, `project_dir: .` and `exclude: [{repo.project_dir}]`"
            )
        for name, path in repo.files.items():
            if path not in files:
                yield failed(f"files.{name}: the project has no {path}; give the path from `project_dir`")
        yield from self._forge(remote)
        if self._catalog and self._watched:
            self._repositories.append(AnalysedRepo(repo, snapshot.codebase()))

    def _forge(self, remote: HostedRepo) -> Iterator[Diagnosis]:
        forge = remote.config.forge
        if problems := remote.forge.probe():
            yield from map(self._for_apply, problems)
        elif forge.type != "local" and forge.token:
            yield ok("the token may push, and read pull requests")
            yield unknown("whether it may open one: only opening one would show that")
        else:
            yield ok("the App may push and open pull requests" if forge.app else "a trial push is accepted")

    def _mapping(self) -> Iterator[Diagnosis]:
        if not self._config.repos:
            yield warning("no repository is configured, so nothing will be repaired; add one to `repos`")
        elif self._catalog and self._repositories:
            yield from coverage(self._catalog, self._repositories, self._watched, self._config.envs)
        else:
            yield unknown("what the repositories cover: that takes the catalog's datasets and a repository's files")

    def _for_apply(self, problem: str) -> Diagnosis:
        """A failure in apply mode, and a warning in a dry run, which it does not hinder."""
        return failed(problem) if self._config.mode is Mode.APPLY else warning(f"before `mode: apply`: {problem}")
