import pytest

from cascade_action.catalog.documents import read_passport
from cascade_action.catalog.dry_run import FILE_NAME, DryRunCatalog
from cascade_action.catalog.metadata_file import read_entities
from cascade_action.errors import Unavailable
from cascade_action.model.passport import Tag, WritebackPhase
from tests.catalog.company import PII, tags
from tests.catalog.reading import ensure, tags_of


def test_writes_go_only_to_a_metadata_file_and_outlive_a_restart(server, remote, company, tmp_path):
    ensure(DryRunCatalog(remote, tmp_path), company.record())
    assert server.count("write") == 0
    assert read_entities(tmp_path / FILE_NAME)[company.orders]["globalTags"] == tags(PII, Tag.BREAKING_PENDING.urn)
    assert read_passport(DryRunCatalog(remote, tmp_path), company.prefix).phase == WritebackPhase.VERIFIED


def test_a_later_change_in_the_real_catalog_shows(server, remote, company, tmp_path):
    dry_run = DryRunCatalog(remote, tmp_path)
    ensure(dry_run, company.record())
    server.put(company.orders, "globalTags", tags("urn:li:tag:gold"))
    assert tags_of(dry_run, company.orders) == {"urn:li:tag:gold"}
    ensure(dry_run, company.record())
    assert tags_of(dry_run, company.orders) == {"urn:li:tag:gold", Tag.BREAKING_PENDING.urn}


def test_a_spoiled_file_is_named_and_can_be_deleted(embedded, company, tmp_path):
    dry_run = DryRunCatalog(embedded, tmp_path)
    ensure(dry_run, company.record())
    (tmp_path / FILE_NAME).write_text("[3]")
    with pytest.raises(Unavailable, match="delete it"):
        read_passport(dry_run, company.prefix)
    (tmp_path / FILE_NAME).unlink()
    assert read_passport(dry_run, company.prefix) is None
    ensure(dry_run, company.record())
