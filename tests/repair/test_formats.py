"""The seam between the formats and the SQL engine, shown with a third format that exists only here."""

import re

import pytest

from cascade_action.model.change import Strategy
from cascade_action.model.patch import Outcome
from cascade_action.repair import mixed_project, registry, repair
from cascade_action.repair.format import BaseFormat, Claim
from cascade_action.sql.branches import Branch
from cascade_action.sql.models import Model
from cascade_action.sql.rules import ModelRules
from cascade_action.sql.source_map import SourceMaps
from tests.repair import shop

BLOCK = re.compile(r"(?<=<sql>).*?(?=</sql>)", re.DOTALL)


class BlockRules(ModelRules):
    def __init__(self, block):
        self._block = block

    def objection_to_text(self, patched):
        before, after = (BLOCK.sub("", self._block.text(overlay)) for overlay in ({}, patched))
        return "" if before == after else "the text around its SQL would change"


class Block(Model):
    def __init__(self, files, path, target, number):
        super().__init__(files, path, target, key=f"{path}#{number}")
        self.rules = BlockRules(self)
        self._number = number

    def branches(self, warehouse, overlay):
        return [Branch(self._found(overlay)[0])]

    def source_maps(self, warehouse, words):
        return SourceMaps(self.path, self.text({}), self._found({}).start())

    def _found(self, overlay):
        return list(BLOCK.finditer(self.text(overlay)))[self._number]


class RunbookFormat(BaseFormat):
    """SQL between `<sql>` and `</sql>` in a text file."""

    name = "Runbook"

    def __init__(self, files, paths, target):
        blocks = [Block(files, path, target, n) for path in paths for n in range(files[path].count(b"<sql>"))]
        self.models = {block.key: block for block in blocks}
        self.claims = {block.path: Claim.SEARCHED for block in blocks}

    def candidates(self, diff):
        return list(self.models.values())


@pytest.fixture
def runbooks(monkeypatch):
    monkeypatch.setattr(
        mixed_project, "FORMATS", (*registry.FORMATS, registry.KnownFormat(lambda: RunbookFormat, (".txt",)))
    )


@pytest.mark.usefixtures("runbooks")
def test_a_new_format_gets_a_proved_repair_for_each_query_in_a_file():
    text = """Look up the user_id first.
<sql>select {} from raw.orders</sql>
Then count:
<sql>
select count(*) as n from raw.orders where {} > 0
</sql>
<sql>select user_id from raw.users</sql>"""
    codebase = shop.project({"help.txt": text.format("user_id", "user_id")}, plain=True)

    patch = repair(codebase, [shop.table_change({})], Strategy.BRIDGE)

    assert shop.texts(patch) == {"help.txt": text.format("customer_id as user_id", "customer_id")}
    assert [(proof.path, proof.executed.outcome) for proof in patch.proofs] == [("help.txt", Outcome.PASSED)] * 2
    assert [use.line for reading in patch.readers for use in reading.uses] == [2, 5]
    assert not patch.leftovers
    assert codebase.readers(shop.ORDERS) == ["help.txt#0", "help.txt#1"]
    assert codebase.owners == {"help.txt": "Runbook"}


@pytest.mark.usefixtures("runbooks")
@pytest.mark.parametrize(("title", "member", "leftovers"), [("Cities", "town", 0), ("Towns", "city", 1)])
def test_a_suggestion_may_edit_only_its_own_query(title, member, leftovers):
    text = "{}\n<sql>select address['{}'] as c from raw.orders</sql><sql>select address.{} as c from raw.orders</sql>"
    tables = {shop.ORDERS: "order_id:int address:struct address.city:text"}
    codebase = shop.project({"help.txt": text.format("Cities", "city", "city")}, tables=tables, plain=True)
    change = shop.table_change({"rename": {"address.city": "address.town"}})

    patch = repair(codebase, [change], Strategy.BRIDGE, lambda *_: text.format(title, "town", "city"))

    assert shop.texts(patch) == {"help.txt": text.format("Cities", member, "town")}
    assert len(patch.leftovers) == leftovers


@pytest.mark.usefixtures("runbooks")
def test_a_rename_passes_from_format_to_format():
    def files(name):
        return {
            "raw_view.sql": f"create view mart.recent as select order_id, {name} from raw.orders",
            "dbt/models/buyers.sql": f"select {name} from mart.recent",
            "report.sql": f"select count(*) as n from buyers where {name} > 0",
            "help.txt": f"<sql>select max({name}) as newest from buyers</sql>",
        }

    patch = shop.repaired(files("user_id") | {"dbt/dbt_project.yml": "name: shop"}, "propagate", plain=True)

    assert shop.texts(patch) == files("customer_id")
    assert not patch.leftovers


def test_a_format_owns_only_the_files_in_which_it_would_find_a_reader():
    searched = ["dbt_project.yml", "packages.yml", "models/a.sql", "models/a.yml", "macros/m.sql", "seeds/s.csv"]
    others = ["archive/old.sql", "tools/load.py", "inner/dbt_project.yml", "inner/models/b.sql", "inner/macros/m.sql"]
    files = {f"dbt/{path}": "" for path in (*searched, *others)} | {"view.sql": "", "dag.py": ""}

    python = dict.fromkeys(["dag.py", "dbt/tools/load.py"], "Python")

    owners = shop.project(files, plain=True).owners

    assert owners == {f"dbt/{path}": "dbt" for path in searched} | {"view.sql": "SQL"} | python


@pytest.mark.usefixtures("runbooks")
def test_a_path_stands_for_all_the_models_of_its_file():
    text = "<sql>select 1</sql>\n<sql>select user_id from raw.orders</sql>\n<sql>select * from raw.orders</sql>"
    codebase = shop.project({"help.txt": text}, plain=True)

    assert codebase.naming(shop.ORDERS) == ["help.txt"]
    assert [use.line for use in codebase.read("help.txt", {shop.ORDERS: ["user_id"]}).uses] == [2, 3]
    assert [use.line for use in codebase.read("help.txt#1", {shop.ORDERS: ["user_id"]}).uses] == [2]
