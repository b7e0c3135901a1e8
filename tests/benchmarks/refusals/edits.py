"""Random edits of the project, of kinds that dbt accepts and kinds that it refuses. None knows which it is."""

import re
from contextlib import contextmanager
from pathlib import PurePosixPath

import yaml

SCHEMA = "models/schema.yml"
TYPES = ["integer", "int4", "smallint", "bigint", "numeric", "numeric(12,2)", "float8", "real", "text", "varchar(80)"]
TYPES += ["string", "date", "timestamp", "timestamptz", "boolean"]
WRAPS = ["coalesce({0}, {0})", "({0})", "{0} + 0", "{0} * 1.0", "{0} || ''", "nullif({0}, null)", "round({0})"]
WRAPS += ["case when 1 = 1 then {0} end", "date_trunc('day', {0})"]
NEW_COLUMNS = {"1": "integer", "'x'": "text", "1.5": "numeric", "true": "boolean", "null::date": "date"}
SETTINGS = {
    "materialized": ["view", "table", "incremental", "ephemeral", "tabel"],
    "on_schema_change": ["fail", "ignore", "append_new_columns", "sync_all_columns"],
    "access": ["private", "protected", "public"],
    "group": ["finance", "growth", "sales"],
    "enabled": [False, True],
    "contract": [{"enforced": True}, {"enforced": False}],
    "alias": ["orders", "revenue"],
    "indexes": [[{"columns": ["customer_id"]}], [{"columns": ["order_id"]}]],
}
_SELECT_LIST = re.compile(r"(?<=select\n)(?:    .*\n)+")
_REF = re.compile(r"ref\('\w+'\)")


class Editor:
    """Each `edit_…` changes `files` and says what it did."""

    def __init__(self, files, random):
        self.files, self._random, self._pick = dict(files), random, random.choice

    def edit(self):
        kinds = [name for name in dir(self) if name.startswith("edit_")]
        return getattr(self, self._pick([*kinds, *["edit_cast", "edit_wrap", "edit_add_column", "edit_setting"] * 2]))()

    def edit_add_column(self):
        path, (value, kind) = self._pick(self._listing()), self._pick(list(NEW_COLUMNS.items()))
        name = f"extra_{self._random.randrange(100)}"
        with self._columns(path) as columns:
            columns.append(f"{value} as {name}")
        return f"add {value} to {path}" + self._follow(path, lambda listed: listed.append(_column(name, kind)))

    def edit_drop_column(self):
        path = self._pick(self._listing())
        with self._columns(path) as columns:
            name = _name(columns.pop(self._random.randrange(len(columns))))
        return f"drop {name} from {path}" + self._follow(path, lambda listed: _remove(listed, name))

    def edit_rename_column(self):
        path, name = self._rewrite(lambda value, name: f"{value} as {name}_2")
        return f"rename {name} in {path}" + self._follow(path, lambda listed: _set(listed, name, name=f"{name}_2"))

    def edit_cast(self):
        kind = self._pick([each for each in TYPES if each != "string"])
        path, name = self._rewrite(lambda value, name: f"cast({value} as {kind}) as {name}")
        return f"cast {name} in {path} to {kind}" + self._follow(
            path, lambda listed: _set(listed, name, data_type=kind)
        )

    def edit_wrap(self):
        wrap = self._pick(WRAPS)
        path, name = self._rewrite(lambda value, name: f"{wrap.format(value)} as {name}")
        return f"make {name} in {path} {wrap.format(name)}"

    def edit_reorder(self):
        with self._columns(path := self._pick(self._listing())) as columns:
            self._random.shuffle(columns)
        return f"reorder {path}"

    def edit_declared_column(self):
        with self._yaml(SCHEMA) as data:
            entry = self._pick([each for each in data["models"] if each.get("columns")])
            column, kind = self._pick(entry["columns"]), self._pick(TYPES)
            change = self._pick([{"data_type": kind}] * 3 + [{"name": "other"}, {"data_tests": ["not_null"]}, {}])
            column.update(change) if change else entry["columns"].remove(column)
        return f"in the YAML of {entry['name']}, {change or 'remove'} for {column['name']}"

    def edit_add_test(self):
        name = PurePosixPath(self._pick(self._models())).stem
        column, test = self._pick(["customer_id", "order_id", "email"]), self._pick(["not_null"] * 3 + ["not_nul"])
        with self._yaml(SCHEMA) as data:
            _entry(data, name).setdefault("data_tests", []).append({test: {"arguments": {"column_name": column}}})
        return f"test {test} on {name}.{column}"

    def edit_setting(self):
        path, key = self._pick(self._models()), self._pick(list(SETTINGS))
        value, place = self._pick(SETTINGS[key]), self._pick(["config()", "YAML", "dbt_project.yml"])
        if place == "config()":
            self.files[path] += f"{{{{ config({key}={value!r}) }}}}\n"
        elif place == "YAML":
            with self._yaml(SCHEMA) as data:
                _entry(data, PurePosixPath(path).stem).setdefault("config", {})[key] = value
        else:
            with self._yaml("dbt_project.yml") as data:
                path = PurePosixPath(path).parts[1]
                data["models"]["shop"].setdefault(path, {})[f"+{key}"] = value
        return f"set {key}={value} for {path} in {place}"

    def edit_key(self):
        path = self._pick([path for path, text in self.files.items() if re.search(r"unique_key(=|: )", text)])
        key = self._pick(["order_id", "customer_id", "id"])
        self.files[path] = re.sub(r"(unique_key(?:='|: ))\w+", rf"\g<1>{key}", self.files[path])
        return f"key {path} by {key}"

    def edit_versions(self):
        with self._yaml(SCHEMA) as data:
            entry, latest = _entry(data, "customers"), self._pick([1, 3, None])
            entry["latest_version"] = latest or 2
            if latest == 3 and self._pick([True, False]):
                entry["versions"].append(entry["versions"][-1] | {"v": 3})
                self.files["models/marts/customers_v3.sql"] = self.files.get("models/marts/customers_v2.sql", "")
            elif not latest:
                entry["versions"].pop(0)
                self.files.pop("models/marts/customers_v1.sql", None)
        return f"make versions {[each['v'] for each in entry['versions']]}, the latest {entry['latest_version']}"

    def edit_ref(self):
        path = self._pick([path for path, text in self.files.items() if _REF.search(text)])
        old, new = self._pick(_REF.findall(self.files[path])), self._some_ref()
        self.files[path] = self.files[path].replace(old, new, 1)
        return f"replace {old} in {path} with {new}"

    def edit_dependency(self):
        path, ref = self._pick(self._models()), self._some_ref()
        form = self._pick(["-- depends_on: {{ X }}", "{# {{ X }} #}", "{% if is_incremental() %}-- {{ X }}{% endif %}"])
        self.files[path] += form.replace("X", ref) + "\n"
        return f"end {path} with {form.replace('X', ref)}"

    def edit_new_model(self):
        name, ref = self._pick(["report", "report", "revenue", "countries"]), self._some_ref()
        self.files[f"models/new/{name}.sql"] = f"select count(*) as n from {{{{ {ref} }}}}\n"
        return f"add the model {name}, which reads {ref}"

    def edit_remove_file(self):
        del self.files[path := self._pick([path for path in self.files if path not in (SCHEMA, "dbt_project.yml")])]
        return f"remove {path}"

    def edit_move_file(self):
        old, folder = self._pick(self._models()), self._pick(["staging", "marts", "marts/locked"])
        self.files[f"models/{folder}/{PurePosixPath(old).name}"] = self.files.pop(old)
        return f"move {old} to {folder}"

    def edit_text(self):
        """As a slip of the hand does."""
        path = self._pick([path for path in self.files if path not in (SCHEMA, "dbt_project.yml")])
        found = self._pick(list(re.finditer(r"\w+|[{}%]", self.files[path])))
        self.files[path] = self.files[path][: found.end() - 1] + self.files[path][found.end() :]
        return f"lose the end of {found[0]} at {found.start()} in {path}"

    def edit_seed(self):
        path = "seeds/countries.csv"
        old, new = self._pick([("\n", ",1\n"), ("0.2,", "n/a,"), ("Germany", "Germania"), ("since", "from_day")])
        self.files[path] = self.files.get(path, "").replace(old, new).replace("since,1", "since,zone")
        return f"replace {old!r} with {new!r} in the seed"

    def _models(self):
        return [path for path in self.files if path.startswith("models/") and path.endswith(".sql")]

    def _listing(self):
        return [path for path, text in self.files.items() if _SELECT_LIST.search(text)]

    def _some_ref(self):
        names = [re.sub(r"_v\d$", "", PurePosixPath(path).stem) for path in self._models()]
        others = ["ref('customers', v=1)", "ref('customers', v=3)", "ref('shop', 'orders')", "ref('customer_states')"]
        others += ["ref('stg_ordrs')", "source('raw', 'orders')", "source('raw', 'refunds')"]
        return self._pick([*(f"ref('{name}')" for name in names), *others])

    def _rewrite(self, column):
        with self._columns(path := self._pick(self._listing())) as columns:
            name = _name(columns[index := self._random.randrange(len(columns))])
            columns[index] = column(columns[index].removesuffix(f" as {name}"), name)
        return path, name

    def _follow(self, path, change):
        """Half of the time, makes the same change in the YAML of the model, or of one that takes all its columns."""
        name, _, version = PurePosixPath(path).stem.replace("stg_orders", "orders").partition("_v")
        with self._yaml(SCHEMA) as data:
            entry = next((each for each in data["models"] if each["name"] == name), {})
            entry = next((each for each in entry.get("versions", ()) if version == "2" == str(each["v"])), entry)
            if "columns" not in entry or self._pick([True, False]):
                return ""
            change(entry["columns"])
        return ", and in the YAML"

    @contextmanager
    def _columns(self, path):
        found = _SELECT_LIST.search(self.files[path])
        columns = [line.strip().rstrip(",") for line in found[0].splitlines()]
        yield columns
        self.files[path] = self.files[path].replace(found[0], ",\n".join(f"    {each}" for each in columns) + "\n")

    @contextmanager
    def _yaml(self, path):
        data = yaml.safe_load(self.files[path])
        yield data
        if data != yaml.safe_load(self.files[path]):
            self.files[path] = yaml.safe_dump(data, sort_keys=False)


def _name(column):
    return column.rpartition(" ")[2]


def _column(name, kind):
    return {"name": name, "data_type": kind}


def _remove(listed, name):
    listed[:] = [each for each in listed if each.get("name") != name]


def _set(listed, column, **values):
    for each in listed:
        each.update(values if each.get("name") == column else {})


def _entry(data, name):
    name = re.sub(r"_v\d$", "", name)
    if not any(each["name"] == name for each in data["models"]):
        data["models"].append({"name": name})
    return next(each for each in data["models"] if each["name"] == name)
