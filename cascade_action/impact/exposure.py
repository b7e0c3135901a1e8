"""What a change still reaches once the patches are merged, and what must be remembered to tell. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from cascade_action.config.settings import RepoConfig, matches
from cascade_action.impact.hits import AffectedPart
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.model.change import TableChange
from cascade_action.model.impact import Asset, Basis, Impact, below
from cascade_action.repair.registry import semantic_type


def union(first_sight: Impact, now: Impact) -> Impact:
    """Keeps what was seen earlier, since ingestion erases edges and a merged repair erases the evidence in SQL."""
    current = {key: asset for asset in now.assets for key in _keys(asset)}
    assets = {asset.urn: asset for asset in now.assets}
    renamed = {}
    for earlier in _not_refuted(first_sight.assets, set(now.unaffected)):
        later = next((current[key] for key in _keys(earlier) if key in current), None)
        renamed[earlier.urn] = later.urn if later else earlier.urn
        assets[renamed[earlier.urn]] = _merged(earlier, later) if later else earlier
    relinked = (
        replace(asset, path=_relinked(asset.path, renamed), parents=_relinked(asset.parents, renamed))
        for asset in assets.values()
    )
    cleared = {*now.cleared, *(urn for urn in first_sight.cleared if urn not in current)}
    return replace(
        now,
        assets=tuple(sorted(relinked, key=lambda asset: (asset.distance, asset.urn))),
        labels=tuple(sorted({*first_sight.labels, *now.labels})),
        lineage_readers=tuple(dict.fromkeys((*first_sight.lineage_readers, *now.lineage_readers))),
        cleared=tuple(sorted(cleared)),
        unaffected=(),
    )


def _not_refuted(assets: Sequence[Asset], unaffected: Collection[str]) -> list[Asset]:
    """Leaves out what was guessed of a model before its repository could be read, and all that hung on the guess."""
    refuted = {asset.urn for asset in assets if asset.repo is None and asset.urn in unaffected}
    for asset in sorted(assets, key=lambda asset: asset.distance):
        if asset.parents and refuted.issuperset(asset.parents):
            refuted.add(asset.urn)
    return [asset for asset in assets if asset.urn not in refuted]


@dataclass(frozen=True)
class MissingRepairs:
    """Where the patches of an analysis are not the whole truth."""

    lacking: Collection[str] = ()  # repositories whose patch is neither merged, nor open and passing
    unread: Sequence[RepoConfig] = ()  # repositories that cannot be read now
    earlier: Collection[str] = ()  # the assets that were exposed when those could be read

    def may_hide(self, asset: Asset) -> bool:
        """Whether a direct reader that lineage cannot clear may be a model of a repository that was never read."""
        unseen = (repo for repo in self.unread if repo.name in self.lacking)
        is_unmapped = asset.kind == "dataset" and asset.repo is None and asset.distance == 1
        return is_unmapped and any(not repo.datasets or matches(asset.urn, repo.datasets) for repo in unseen)


def exposed(
    impact: Impact, change: TableChange, repositories: Sequence[AnalysedRepo], missing: MissingRepairs
) -> frozenset[str]:
    """The URNs of the assets that no patch protects. What merely cannot be ruled out is not among them."""
    cleared = set(impact.cleared)
    assets = [asset for asset in impact.assets if asset.urn not in cleared]
    assets = [asset for asset in assets if asset.basis is not Basis.NOT_RULED_OUT or missing.may_hide(asset)]
    exposure = _Exposure(assets, change, repositories, missing)
    return frozenset(below(assets, (asset.urn for asset in assets if exposure.is_reached(asset))))


class _Exposure:
    def __init__(
        self,
        assets: Sequence[Asset],
        change: TableChange,
        repositories: Sequence[AnalysedRepo],
        missing: MissingRepairs,
    ) -> None:
        self._change, self._missing = change, missing
        self._assets = {asset.urn: asset for asset in assets}
        self._repositories = {repository.config.name: repository for repository in repositories}
        self._unread = {repo.name for repo in missing.unread}
        self._awaiting = below(assets, (asset.urn for asset in assets if (at := self._place(asset)) and at.is_edited))
        self._broken = AffectedPart.of(change.changes)
        self._questioned = AffectedPart.of([each for each in change.changes if not each.certain])
        self._altered: dict[str, AffectedPart] = {}

    def is_reached(self, asset: Asset) -> bool:
        """Whether the change gets to it with nothing exposed in between."""
        reads_table = asset.path[0] in asset.parents
        # It may have been recorded for a part of the change that has been undone since.
        direct = reads_table and _takes(asset, self._broken)
        if asset.basis is Basis.NOT_RULED_OUT or (reads_table and _takes(asset, self._questioned)):
            return True
        place, is_lacking = self._place(asset), asset.repo in self._missing.lacking
        if place and (place.has_leftovers(self._change) or (is_lacking and place.needs_patch(self._change))):
            return True
        parents = [self._assets[urn] for urn in asset.parents if urn in self._assets]
        if asset.urn in self._missing.earlier and any(each.repo in self._unread for each in (asset, *parents)):
            return True
        altered = [parent for parent in parents if self._alters(parent, asset)]
        if asset.repo in self._unread or (place is None and is_lacking):
            return is_lacking and (direct or bool(altered))
        if asset.repo not in self._repositories:
            return direct or bool(altered)
        if place is None or not place.exists:  # a dbt test, which follows its YAML, or a model that was deleted
            return False
        if any(semantic_type(each.urn) for each in altered):  # no patch follows a field that was renamed
            return True
        # A repository's patch answers for its own models, but not for a change that it was not shown.
        unshown = (each for each in altered if each.repo != asset.repo and not self._was_shown(place, each))
        return not place.is_edited and any(self._still_reads(place, each) for each in unshown)

    def _was_shown(self, place: RepoFile, parent: Asset) -> bool:
        """Whether an edit to a macro or to a parent view makes it follow this table. Other users are proved too."""
        reading = place.reading_for(self._change) if place.needs_patch(self._change) else None
        return reading is not None and any(use.table.lower() == parent.name.lower() for use in reading.uses)

    def _still_reads(self, place: RepoFile, parent: Asset) -> bool:
        reading = place.read(parent.name, self._altered[parent.urn].columns)
        return bool(reading.doubt) or any(not use.through_star for use in reading.uses)

    def _alters(self, parent: Asset, consumer: Asset) -> bool:
        if parent.urn not in self._altered:
            self._altered[parent.urn] = AffectedPart(self._altered_columns(parent))
        return _takes(consumer, self._altered[parent.urn])

    def _altered_columns(self, asset: Asset) -> frozenset[str]:
        """The columns of a model that its consumers will miss, or get in another type."""
        place = self._place(asset)
        if place is None:
            return frozenset()
        if asset.urn in self._awaiting:
            return place.altered_by_patch(self._change)
        return place.altered_by_patch(self._change) | place.missing(asset.columns)

    def _place(self, asset: Asset) -> RepoFile | None:
        repository = self._repositories.get(asset.repo or "")
        if not (repository and asset.file):
            return None
        models = repository.codebase.models_at(asset.file)
        own = [model.key for model in models if len(models) > 1 and model.relation.lower() == asset.name.lower()]
        return RepoFile(repository, own[0] if len(own) == 1 else asset.file)


def _takes(consumer: Asset, affected: AffectedPart) -> bool:
    return bool(affected if consumer.reads is None or affected.whole else affected.among(consumer.reads))


def _keys(asset: Asset) -> list[str]:
    """What identifies an asset from one walk to the next: its URNs, and its file unless that holds many views."""
    is_whole_file = asset.file and not semantic_type(asset.urn)
    return [asset.urn, *asset.siblings, *([f"{asset.repo}/{asset.file}"] if is_whole_file else [])]


def _merged(earlier: Asset, later: Asset) -> Asset:
    """Today's facts, with the earlier evidence where that was stronger."""
    if earlier.basis is Basis.NOT_RULED_OUT:
        return later
    if later.basis is Basis.NOT_RULED_OUT:
        return replace(earlier, urn=later.urn, owners=later.owners, tags=later.tags)
    known = earlier.reads is not None and later.reads is not None
    return replace(
        later,
        parents=tuple(sorted({*earlier.parents, *later.parents})),
        columns=tuple(sorted({*earlier.columns, *later.columns})),
        reads=tuple(sorted({*(earlier.reads or ()), *(later.reads or ())})) if known else None,
    )


def _relinked(urns: tuple[str, ...], renamed: dict[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(renamed.get(urn, urn) for urn in urns))
