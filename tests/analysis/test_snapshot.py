"""What a snapshot reads, and which tables it answers for."""

from collections import Counter, UserDict

import pytest

from cascade_action.analysis import RepoSnapshot
from cascade_action.config.settings import Config, RepoConfig
from tests.repair import shop

RENAME = shop.table_change({"table": f"postgres:{shop.ORDERS}"})


class CountedFiles(UserDict):
    def __init__(self, files):
        super().__init__(files)
        self.reads = Counter()

    def __getitem__(self, path):
        self.reads[path] += 1
        return super().__getitem__(path)


def snapshot_of(files, **settings):
    return RepoSnapshot(RepoConfig(name="shop", url=".", **settings), "", files, Config(), shop.lookup())


def test_a_project_is_read_no_more_often_if_its_dialect_comes_from_the_change():
    def reads(**settings):
        files = CountedFiles(shop.project("select user_id from @orders").files)
        assert snapshot_of(files, **settings).repair([RENAME]).edits
        return files.reads

    assert reads() == reads(dialect="postgres")


@pytest.mark.parametrize(("reads", "expected"), [([], True), (["wh.raw.*"], True), (["lake.*"], False)])
def test_only_a_repository_that_can_reach_a_table_has_taken_up_its_new_name(reads, expected):
    files = shop.project("select customer_id from @orders").files
    assert snapshot_of(files, reads=reads).reads_new_names(RENAME) is expected
