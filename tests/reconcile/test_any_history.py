"""Whatever the order of events, merges, refusals and failures, Cascade ends with the right pull requests."""

import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.company import BEFORE, KNOWN_FILE, ORDERS, STAGING_FILE, running_company, schema_aspect

NAMES = ("user_id", "customer_id", "buyer_id")
FILES = {"analytics": STAGING_FILE, "finance": KNOWN_FILE}
REPOS = st.sampled_from(sorted(FILES))


def column_read(sql):
    return re.search("|".join(NAMES), sql)[0]


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.company = self.stack.enter_context(
            running_company(Path(self.stack.enter_context(tempfile.TemporaryDirectory())))
        )
        self.name, self.events = NAMES[0], []
        self.refused, self.pushed = set(), {}

    @initialize()
    def first_rename(self):
        self.rename(NAMES[1], delivered=True)
        self.company.settle()

    @rule(name=st.sampled_from(NAMES), delivered=st.booleans())
    def rename(self, name, delivered):
        self.name = name
        self.events.append(self.company.ingest(ORDERS, "schemaMetadata", schema_aspect(BEFORE.replace(NAMES[0], name))))
        if delivered:
            self.company.deliver(self.events[-1])

    @rule(data=st.data())
    def deliver_late_or_again(self, data):
        self.company.deliver(data.draw(st.sampled_from(self.events)))

    @rule(seconds=st.sampled_from([61, 3600]))
    def wait(self, seconds):
        self.company.wait(seconds)

    @rule(method=st.sampled_from(["POST", "PATCH"]), catalog=st.booleans())
    def crash_after_a_write(self, method, catalog):
        self.company.datahub.fail("write", 401, skip=1) if catalog else self.company.github.lose_reply(
            method, "^/repos/"
        )
        self.company.settle()
        self.company.datahub.heal()
        self.company.github.heal()
        self.company.restart()

    @precondition(lambda self: any(map(self.company.pulls, FILES)))
    @rule(repo=REPOS, deed=st.sampled_from(["merge", "merge", "squash", "close", "push"]))
    def a_person_acts(self, repo, deed):
        forge = self.company.repos[repo]
        for pull in self.company.pulls(repo)[:1]:
            if deed == "close":
                forge.close(pull)
            elif deed == "push":
                self.pushed[repo, pull.branch] = forge.remote.commit({"notes.md": "Checked.\n"}, branch=pull.branch)
            elif forge.remote.read(FILES[repo], f"{pull.branch}~") == forge.remote.read(FILES[repo]):
                forge.merge(pull, squash=deed == "squash", delete_branch=False)
            self.refused |= {repo} if deed in ("close", "push") else set()

    @invariant()
    def no_commit_of_a_person_is_lost(self):
        for (repo, branch), commit in self.pushed.items():
            assert self.company.repos[repo].remote.head(branch) == commit

    def teardown(self):
        with self.stack:
            self.company.settle()
            self.company.sync()
            self.assert_each_repository_is_mended_or_has_its_repair()
            writes = len(self.company.github.writes), len(self.company.datahub.writes)
            self.company.sync()
            assert (len(self.company.github.writes), len(self.company.datahub.writes)) == writes
            assert all(phase == "VERIFIED" for _, phase in self.company.passports())

    def assert_each_repository_is_mended_or_has_its_repair(self):
        for repo, path in FILES.items():
            broken = column_read(self.company.repos[repo].remote.read(path)) != self.name
            if broken:
                assert "cascade:breaking-pending" in self.company.datahub.tags(ORDERS)
            if repo not in self.refused:
                assert len(self.company.pulls(repo)) == broken
                assert not broken or column_read(self.company.proposed(repo, path)) == self.name


TestAnyHistory = History.TestCase
TestAnyHistory.settings = settings(max_examples=12, stateful_step_count=12, suppress_health_check=list(HealthCheck))
