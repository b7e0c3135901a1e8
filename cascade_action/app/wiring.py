"""Builds the adapters that a configuration asks for. Imports are late, so each command loads only what it uses."""

from typing import TYPE_CHECKING

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config, Mode
from cascade_action.errors import CascadeError

if TYPE_CHECKING:
    from cascade_action.catalog.embedded import EmbeddedCatalog
    from cascade_action.config.pipeline_file import PipelineFile
    from cascade_action.journal import Journal


def open_journal(config: Config) -> "Journal":
    from cascade_action.journal import Journal

    return Journal(config.state_dir, config.journal_url.get_secret_value() if config.journal_url else None)


def open_embedded(config: Config, has_server: bool) -> "EmbeddedCatalog | None":
    """The catalog in `catalog_file`; None if the catalog is a server. A pipeline must have exactly one of the two."""
    from cascade_action.catalog.embedded import EmbeddedCatalog

    if has_server and config.catalog_file:
        raise CascadeError("the pipeline has both a `datahub:` block and `catalog_file`; remove one")
    if has_server:
        return None
    if config.catalog_file is None:
        raise CascadeError("the pipeline has no catalog; add a `datahub:` block, or set `catalog_file`")
    if not config.catalog_file.is_file():
        raise CascadeError(f"catalog_file: {config.catalog_file} is not a file; paths start at the working directory")
    embedded = EmbeddedCatalog(config.catalog_file, config.state_dir)
    embedded.aspects((), ())  # so that a file that cannot be read is refused at the start
    return embedded


def open_real_catalog(pipeline: "PipelineFile") -> Catalog:
    """The catalog itself, whatever the mode."""
    server = pipeline.block("datahub")
    if embedded := open_embedded(pipeline.config, has_server=server is not None):
        return embedded
    from cascade_action.catalog.gms import connect

    return connect(server)


def open_catalog(pipeline: "PipelineFile") -> Catalog:
    return in_mode(open_real_catalog(pipeline), pipeline.config)


def in_mode(catalog: Catalog, config: Config) -> Catalog:
    """The catalog; in a dry run, one that reads from it and writes to `state_dir`."""
    from cascade_action.catalog.dry_run import DryRunCatalog

    return catalog if config.mode is Mode.APPLY else DryRunCatalog(catalog, config.state_dir / "planned")
