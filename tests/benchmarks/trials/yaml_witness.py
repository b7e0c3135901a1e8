"""Compares a file of dbt's YAML before and after a patch, as data, with anchors resolved."""

import re

import yaml

from tests.benchmarks.trials.terms import Fault, word

_INHERITED = ("loaded_at_field", "loaded_at_query", "freshness", "event_time")
_TESTS = ("tests", "data_tests")
_NAMING_COLUMNS = (*_INHERITED, *_TESTS, "field", "rows")
_SOURCE_CALL = re.compile(r"""source\(\s*['"](.+?)['"]\s*,\s*['"](.+?)['"]""")


def faults(before, after, rename):
    """Pairs of fault and reason. The two texts are the same if the file was not edited."""
    rest_before, entries_before = _split(before, rename)
    try:
        rest, entries = (rest_before, entries_before) if after == before else _split(after, rename)
    except yaml.YAMLError as error:
        yield Fault.WRONG, f"it no longer parses: {error}"
        return
    if rest != rest_before:
        yield Fault.WRONG, "it differs outside the changed table's entries"
    elif _with_old_name(entries, rename) != _with_old_name(entries_before, rename):
        yield Fault.WRONG, "the changed table's entries differ by more than the name"
    for entry in entries:
        for key in _NAMING_COLUMNS:
            if word(rename.old).search(yaml.safe_dump(entry.get(key, ""))):
                yield Fault.MISSED, f"the table's `{key}` keeps {rename.old}"
        for column in entry.get("columns") or ():
            if str(column.get("name")).strip('"`').lower() == rename.old:
                is_tested = any(map(column.get, _TESTS))
                reason = f"the table's {'tested' if is_tested else 'described'} column keeps the name {rename.old}"
                yield Fault.MISSED if is_tested else Fault.UNJUDGED, reason


def _split(text, rename):
    """The document without what is about the changed table, and that: its entries, fixtures and `relationships`."""
    names, entries = {(source["source_name"], source["name"]) for source in rename.sources}, []

    def points_at_table(value):
        return isinstance(value, str) and not names.isdisjoint(_SOURCE_CALL.findall(value))

    def without(value, parent):
        if isinstance(value, list):
            return [without(each, parent) for each in value]
        if not isinstance(value, dict):
            return value
        if "tables" in parent and (parent.get("name"), value.get("name")) in names:
            inherited = {key: each for key, each in _settings(parent).items() if key in _INHERITED}
            entries.append(_merged(inherited, _settings(value)))
            return None
        taken = {"field"} if points_at_table(value.get("to")) else set()
        taken |= {"rows"} if points_at_table(value.get("input")) else set()
        entries.extend({key: value[key]} for key in taken & value.keys())
        return {key: without(each, value) for key, each in value.items() if key not in taken}

    return without(yaml.load(text, yaml.CSafeLoader), {}), entries


def _settings(entry):
    return _merged({key: each for key, each in entry.items() if key != "config"}, entry.get("config") or {})


def _merged(general, specific):
    if not isinstance(general, dict) or not isinstance(specific, dict):
        return specific
    return general | {key: _merged(general.get(key), each) for key, each in specific.items()}


def _with_old_name(value, rename):
    """Both names are spelled as the old one, in one letter case."""
    if isinstance(value, list):
        return [_with_old_name(each, rename) for each in value]
    if isinstance(value, dict):
        return {_with_old_name(key, rename): _with_old_name(each, rename) for key, each in value.items()}
    return (
        word(rename.old).sub(rename.old, word(rename.new).sub(rename.old, value)) if isinstance(value, str) else value
    )
