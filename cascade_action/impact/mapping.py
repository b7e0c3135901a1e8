"""From a dataset to the file that builds it, and back."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import matches
from cascade_action.impact.entity import Entity
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo, RepoFile, package_of, tidy_path
from cascade_action.model.urns import DBT, dataset_key, platform_of, short_name
from cascade_action.repair.registry import semantic_type
from cascade_action.repair.semantic_model import SemanticModel


def locate_dataset(catalog: Catalog, urn: str, repositories: Sequence[AnalysedRepo]) -> RepoFile | None:
    """The file that builds a dataset; None if no configured repository does."""
    return locate(Reader(catalog).changed(urn), repositories, platform_of(urn))


def dataset_of(catalog: Catalog, repository: AnalysedRepo, path: str, envs: Sequence[str]) -> str | None:
    """The dataset that a file builds: its warehouse table, or else its dbt node. None if the catalog has neither."""
    file = RepoFile(repository, path)
    entity = datasets_of(Reader(catalog), [file], envs, platform="").get(file)
    return entity.urn if entity else None


def locate(entity: Entity, repositories: Sequence[AnalysedRepo], platform: str) -> RepoFile | None:
    """The file that builds an entity. A bare name matches a model only on `platform`, the warehouse's, if known."""
    if entity.kind != "dataset" or entity.properties().get("node_type") == "source":
        return None
    for repository in (each for each in repositories if each.config.files):
        if path := _listed(entity, repository):
            return RepoFile(repository, path)
    claiming = [each for each in repositories if any(matches(urn, each.config.datasets) for urn in entity.members)]
    candidates = claiming or [each for each in repositories if not each.config.datasets]
    finders = [_by_unique_id, _by_file_path, _by_url]
    if semantic_type(entity.urn):
        finders, candidates = [_by_identity], claiming or list(repositories)  # `datasets` is for a warehouse's tables
    elif claiming or not platform or platform == DBT or platform_of(entity.urn) in (platform, DBT):
        finders.append(_by_name)
    for find in finders:
        if len(files := [RepoFile(each, path) for each in candidates for path in set(find(entity, each))]) == 1:
            return files[0]
    return None


def datasets_of(
    reader: Reader, files: Sequence[RepoFile], envs: Sequence[str], platform: str
) -> dict[RepoFile, Entity]:
    """The dataset that each file builds. A file is left out if no dataset maps to it, or different tables do."""
    watched = {env.upper() for env in envs}
    candidates = {file: _candidates(reader, file, watched) for file in files}
    entities = reader.entities({urn for urns in candidates.values() for urn in urns})
    found = {}
    for file, urns in candidates.items():
        fitting = (entities[urn] for urn in urns if urn in entities)
        mapped = [entity for entity in fitting if locate(entity, [file.repository], platform) == file]
        if len({entity.table.lower() for entity in mapped}) == 1:
            found[file] = Entity.of({urn: aspects for entity in mapped for urn, aspects in entity.members.items()})
    return found


def _candidates(reader: Reader, file: RepoFile, envs: Collection[str]) -> list[str]:
    """The URNs that a file's dataset may have. Where its repository claims some, the namesakes are not read."""
    listed = file.repository.listed_names.get(file.path)
    model = file.semantic
    names = listed or filter(None, [model.name if model else file.relation])
    found = (urn for name in names for urn in ([name] if dataset_key(name) else reader.find(name)))
    urns = [urn for urn in found if (key := dataset_key(urn)) and key.env.upper() in envs]
    urns = [urn for urn in urns if not model or platform_of(urn) == model.platform]
    return urns if listed else [urn for urn in urns if matches(urn, file.repository.config.datasets)] or urns


def _listed(entity: Entity, repository: AnalysedRepo) -> str | None:
    spellings = (spelling.lower() for urn in entity.members for spelling in (urn, short_name(urn)))
    paths = [path for spelling in spellings for path in repository.listed_paths.get(spelling, ())]
    views = (model.key for model in _semantic_models(entity, repository)[0] if model.path in paths)
    return next((key for key in (*paths, *views) if key in repository.codebase.models), None)


def _by_unique_id(entity: Entity, repository: AnalysedRepo) -> list[str]:
    unique_id = entity.properties().get("dbt_unique_id")
    return repository.index.by_unique_id.get(unique_id, []) if unique_id else []


def _by_file_path(entity: Entity, repository: AnalysedRepo) -> list[str]:
    path = tidy_path(entity.properties().get("dbt_file_path", ""))
    return [path] if path in repository.codebase.models and not _of_another_project(entity, repository) else []


def _by_url(entity: Entity, repository: AnalysedRepo) -> Iterator[str]:
    """A link into the repository: …/acme/analytics/blob/main/transform/models/orders.sql."""
    name = repository.config.url.rstrip("/").removesuffix(".git").rpartition("/")[2].lower()
    for url in entity.strings("datasetProperties", "externalUrl"):
        home, _, within = unquote(urlsplit(url).path).replace("/-/blob/", "/blob/").partition("/blob/")
        parts = within.split("/") if home.lower().endswith(f"/{name}") else []
        for start in range(1, len(parts)):  # a branch's name may hold slashes
            path = PurePosixPath(*parts[start:])
            if path.is_relative_to(repository.config.project_dir):
                relative = str(path.relative_to(repository.config.project_dir))
                if relative in repository.codebase.models:
                    yield relative


def _by_identity(entity: Entity, repository: AnalysedRepo) -> list[str]:
    models, path = _semantic_models(entity, repository)
    whole = ((model.key, f"/{repository.config.prefix}{model.path}") for model in models)
    return [key for key, own in whole if not path or own.endswith(f"/{tidy_path(path)}")]


def _semantic_models(entity: Entity, repository: AnalysedRepo) -> tuple[list[SemanticModel], str]:
    """Those with a dataset's platform, kind and name; and the end of the path of its file, if the catalog has that."""
    semantic = semantic_type(entity.urn)
    if semantic is None:
        return [], ""
    title = next(iter(entity.strings("datasetProperties", "name")), "")
    kind, name, path = semantic.identity_of(entity.table, title, entity.properties())
    return repository.index.semantic.get((semantic.platform, kind, name.lower()), []), path


def _by_name(entity: Entity, repository: AnalysedRepo) -> Iterator[str]:
    """The models of this name. A model `orders` that reads the source `orders` does not build that source."""
    if _of_another_project(entity, repository):
        return
    name = entity.table.lower()
    for path in repository.codebase.builders(name):
        relation = repository.codebase.models[path].relation.lower()
        agrees = all(a == b for a, b in zip(name.split(".")[::-1], relation.split(".")[::-1], strict=False))
        if agrees and ("." in relation or not repository.codebase.declares_source(name)):
            yield path


def _of_another_project(entity: Entity, repository: AnalysedRepo) -> bool:
    package = package_of(entity.properties().get("dbt_unique_id", ""))
    return bool(package and repository.index.packages) and package not in repository.index.packages
