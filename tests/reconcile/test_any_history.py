"""Whatever the order of changes, flaps, plans, outages and people's deeds, no broken repository passes for sound."""

import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from cascade_action.lifecycle.flaps import STABLE_AFTER, is_flapping
from cascade_action.model.change import Change, Kind
from cascade_action.model.record import HumanDecision, Verb
from tests.support.company import (
    COUPONS_FILE,
    COUPONS_SQL,
    KNOWN_FILE,
    ORDERS,
    STAGING_FILE,
    running_company,
    schema_aspect,
)

NAMES = ("user_id", "customer_id", "buyer_id")
FILES = {"analytics": STAGING_FILE, "finance": KNOWN_FILE}
REPOS = st.sampled_from(sorted(FILES))
MOSTLY = st.sampled_from([True, True, False])


class AnyHistory(RuleBasedStateMachine):
    """One column of the table is renamed, and another comes and goes. Both repositories read the first."""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.company = self.stack.enter_context(
            running_company(Path(self.stack.enter_context(tempfile.TemporaryDirectory())))
        )
        self.company.repos["analytics"].remote.commit({COUPONS_FILE: COUPONS_SQL})
        self.name, self.is_last, self.has_coupon = NAMES[0], False, True
        self.events, self.is_catalog_wrong, self.has_dismissed_a_fault = [], False, False
        self.unreachable, self.known = None, {}
        self.refused, self.pushed = set(), {}

    @initialize(merged=st.sampled_from([(), ("analytics",), ("finance",)]), unreachable=st.none() | REPOS)
    def start_in_the_middle_of_an_incident(self, merged, unreachable):
        self.rename(NAMES[1], moved=False, delivered=True, settled=True)
        for repo in merged:
            self.a_person_acts(repo, "merge", seen=True)
        self.outage(unreachable)

    # The warehouse and its ingestion

    @rule(name=st.sampled_from(NAMES), moved=st.sampled_from([False, False, True]), delivered=MOSTLY, settled=MOSTLY)
    def rename(self, name, moved, delivered, settled):
        """A column that also moves leaves Cascade in doubt."""
        self.name, self.is_last = name, self.is_last ^ (moved and name != self.name)
        self.ingest(delivered, settled)

    @rule(delivered=MOSTLY, settled=MOSTLY)
    def drop_or_restore(self, delivered, settled):
        self.has_coupon = not self.has_coupon
        self.ingest(delivered, settled)

    @rule(of_name=st.booleans(), turns=st.sampled_from([4, 5]))
    def flap(self, of_name, turns):
        """The last turn opens no pull request."""
        names = (NAMES[NAMES.index(self.name) - 1], self.name)
        for turn in range(turns):
            pulls = [len(self.company.pulls(repo, state=None)) for repo in FILES]
            if of_name:
                self.rename(names[turn % 2], moved=False, delivered=True, settled=True)
            else:
                self.drop_or_restore(delivered=True, settled=True)
        if self.is_held_as_flap():
            assert [len(self.company.pulls(repo, state=None)) for repo in FILES] == pulls

    @precondition(lambda self: not self.has_dismissed_a_fault)
    @rule(dismissed=st.booleans())
    def ingest_no_columns(self, dismissed):
        self.events.append(self.company.change(""))
        self.is_catalog_wrong = True
        self.company.settle()
        held = self.incidents(lambda each: each.state == "held")
        assert held
        self.has_dismissed_a_fault = dismissed
        if dismissed:
            self.say(held[-1], Verb.DISMISS)

    @rule(data=st.data())
    def deliver_late_or_again(self, data):
        self.company.deliver(data.draw(st.sampled_from(self.events)))

    # Time and failures

    @rule(seconds=st.sampled_from([61, 3600]))
    def wait(self, seconds):
        self.company.wait(seconds)

    @rule(repo=st.none() | REPOS)
    def outage(self, repo):
        """Ends the last one. None starts no other."""
        self.unreachable, self.known = repo, self.what_is_known_of(repo)
        self.heal()
        self.catch_up()

    @rule(method=st.sampled_from(["POST", "PATCH"]), catalog=st.booleans())
    def crash_after_a_write(self, method, catalog):
        if catalog:
            self.company.datahub.fail("write", 401, skip=1)
        else:
            self.company.github.lose_reply(method, "^/repos/")
        self.company.settle()
        self.heal()
        self.company.restart()

    # People

    @precondition(lambda self: any(map(self.company.pulls, FILES)))
    @rule(repo=REPOS, deed=st.sampled_from(["merge", "merge", "squash", "close", "push"]), seen=st.booleans())
    def a_person_acts(self, repo, deed, seen):
        forge = self.company.repos[repo]
        for pull in self.company.pulls(repo)[:1]:
            if deed == "close":
                forge.close(pull)
            elif deed == "push":
                self.pushed[repo, pull.branch] = forge.remote.commit({"notes.md": "Checked.\n"}, branch=pull.branch)
            elif not pull.draft and forge.remote.head(f"{pull.branch}~") == forge.remote.head():
                forge.merge(pull, squash=deed == "squash", delete_branch=False)
            self.refused |= {repo} if deed in ("close", "push") else set()
        if seen:
            self.catch_up()

    @precondition(lambda self: self.questions())
    @rule()
    def answer(self):
        for incident, old, new in self.questions():
            self.say(incident, Verb.ANSWER, {old: new})

    @precondition(lambda self: not (self.is_catalog_wrong or self.plans()))
    @rule(step=st.sampled_from([1, 2]), carried_out=st.booleans())
    def plan(self, step, carried_out):
        name = NAMES[(NAMES.index(self.name) + step) % len(NAMES)]
        self.company.approve(Change(Kind.RENAME, self.name, name))
        assert self.plans()
        if carried_out:
            self.rename(name, moved=False, delivered=True, settled=True)
            assert not self.plans()

    # What must hold

    @invariant()
    def no_commit_of_a_person_is_lost(self):
        for (repo, branch), commit in self.pushed.items():
            assert self.company.repos[repo].remote.head(branch) == commit

    @invariant()
    def an_outage_changes_nothing_that_is_known(self):
        assert self.what_is_known_of(self.unreachable) == self.known

    def catch_up(self):
        """Once Cascade has had the time to see everything, a broken default branch has an open incident.

        And no pull request that could be merged would break a sound one.
        """
        self.company.now += 61_000
        self.company.sync()
        if not self.is_catalog_wrong and any(self.is_broken(repo) for repo in FILES):
            assert self.incidents(lambda each: each.state.open and not each.is_planned)
            assert self.is_held_as_flap() or "cascade:breaking-pending" in self.company.datahub.tags(ORDERS)
        for repo in () if self.is_catalog_wrong else FILES.keys() - self.refused - {self.unreachable}:
            for pull in (each for each in self.company.pulls(repo) if not each.draft):
                assert not self.is_sound(repo, FILES[repo]) or self.is_sound(repo, FILES[repo], pull.branch)

    def teardown(self):
        with self.stack:
            self.ingest(delivered=self.is_catalog_wrong, settled=False)
            self.outage(None)
            if self.is_held_as_flap():
                self.company.now += STABLE_AFTER
                self.catch_up()
            for plan in self.plans():
                self.say(plan, Verb.UNDO)
            self.answer()
            for repo in FILES.keys() - self.refused:
                pulls = self.company.pulls(repo)
                assert bool(pulls) == self.is_broken(repo)
                for path in self.broken_files(repo):
                    assert [self.is_sound(repo, path, pull.branch) for pull in pulls].count(True) == 1
            writes = len(self.company.github.writes), len(self.company.datahub.writes)
            self.catch_up()
            assert (len(self.company.github.writes), len(self.company.datahub.writes)) == writes
            assert {phase for _, phase in self.company.passports()} == {"VERIFIED"}

    def ingest(self, delivered, settled):
        others = f"status {'coupon' * self.has_coupon} amount:numeric"
        columns = f"order_id:int {others} {self.name}:int" if self.is_last else f"order_id:int {self.name}:int {others}"
        self.events.append(self.company.ingest(ORDERS, "schemaMetadata", schema_aspect(columns)))
        self.is_catalog_wrong = self.has_dismissed_a_fault = False
        if delivered:
            self.company.deliver(self.events[-1])
        if settled:
            self.catch_up()

    def heal(self):
        for server in (self.company.datahub, self.company.github):
            server.heal(must_have_fired=False)  # a random history may give Cascade nothing to read or write
        if self.unreachable:
            self.company.cut_off(self.unreachable)

    def say(self, incident, verb, answers=None):
        self.company.journal.add_decision(HumanDecision(incident.id, verb, answers or {}))
        self.catch_up()

    def incidents(self, is_wanted):
        return list(filter(is_wanted, self.company.incidents()))

    def is_held_as_flap(self):
        return any(record.is_open and is_flapping(record) for record in self.company.journal.records_on([ORDERS]))

    def plans(self):
        return self.incidents(lambda each: each.is_planned and each.state.open)

    def questions(self):
        """Each rename that Cascade is unsure of or takes for a drop: its incident, and the two names."""
        return [
            (each, change.column, next(column.name for column in each.schemas[-1] if column.name in NAMES))
            for each in self.incidents(lambda each: each.state.open and each.state != "held")
            for change in each.changes
            if change.column in NAMES and (change.kind is Kind.DROP or not change.certain)
        ]

    def what_is_known_of(self, repo):
        statuses = {record.id: record.status_in(repo) for record in self.company.journal.records_on([ORDERS])}
        return {id_: (each.outcome, each.commit, each.findings) for id_, each in statuses.items() if each.outcome}

    def is_sound(self, repo, path, branch="main"):
        sql = self.company.repos[repo].remote.read(path, branch)
        if path == COUPONS_FILE:
            return self.has_coupon or "coupon" not in sql
        return re.search("|".join(NAMES), sql)[0] == self.name

    def broken_files(self, repo):
        paths = [FILES[repo], COUPONS_FILE] if repo == "analytics" else [FILES[repo]]
        return [path for path in paths if not self.is_sound(repo, path)]

    def is_broken(self, repo):
        return bool(self.broken_files(repo))


TestAnyHistory = AnyHistory.TestCase
TestAnyHistory.settings = settings(
    max_examples=8,
    stateful_step_count=8,
    phases=[Phase.generate],  # shrinking would take many minutes, and the histories are short
    suppress_health_check=list(HealthCheck),
)
