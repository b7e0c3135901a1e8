"""Counts how far the configuration leads from the catalog's datasets to the files that build them."""

from collections.abc import Iterator, Sequence

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import matches
from cascade_action.impact import AnalysedRepo, Reader, RepoFile, datasets_of
from cascade_action.model.urns import short_name
from cascade_action.onboarding.diagnosis import Diagnosis, ok, unknown, warning
from cascade_action.report.words import count, series


def coverage(
    catalog: Catalog, repositories: Sequence[AnalysedRepo], watched: Sequence[str], envs: Sequence[str]
) -> Iterator[Diagnosis]:
    reader, covered = Reader(catalog), set[str]()
    for repository in repositories:
        every = (RepoFile(repository, key) for key in repository.codebase.models)
        places = [place for place in every if (place.semantic.is_ingested() if place.semantic else place.relation)]
        mapped = datasets_of(reader, places, envs, platform="")
        covered.update(urn for entity in mapped.values() for urn in entity.members)
        if repository.config.reads and watched and not any(matches(urn, repository.config.reads) for urn in watched):
            advice = f"give globs of names like {short_name(watched[0])}"
            yield warning(f"{repository.config.name}: `reads` matches nothing, so no change reaches it; {advice}")
        unmapped = [place.name if place.semantic else place.path for place in places if place not in mapped]
        yield _verdict(repository, len(mapped), unmapped, watched)
    yield from map(unknown, reader.gaps)
    share = f"{len(covered.intersection(watched)):,} of {count(len(watched), 'watched dataset')}"
    yield ok(f"{share} map to a file; an affected one that does not is reported with its owners")


def _verdict(repository: AnalysedRepo, mapped: int, unmapped: list[str], watched: Sequence[str]) -> Diagnosis:
    name, globs = repository.config.name, repository.config.datasets
    if globs and not any(matches(urn, globs) for urn in watched):
        return warning(f"{name}: `datasets` matches nothing; give globs of names like {short_name(watched[0])}")
    if not unmapped:
        return ok(f"{name}: the catalog has {mapped:,} of {count(mapped, 'model')}")
    return warning(
        f"{name}: the catalog has {mapped:,} of {count(mapped + len(unmapped), 'model')}, and not {series(unmapped)}. "
        "Their SQL is still repaired, but their owners and consumers are unknown; "
        "ingest them, widen `datasets`, or list them in `files`"
    )
