"""Everything that Cascade writes for people: pull requests, commits, passports, comments and alerts.

All of it is pure and deterministic, and every foreign name goes through `quoting`.
"""

from cascade_action.report.commit import branch_name, commit_message
from cascade_action.report.context import Context
from cascade_action.report.document import passport
from cascade_action.report.messages import alert, alerts, comment_closed, comment_left_alone, comment_not_needed
from cascade_action.report.pull_request import pull_request_wording
from cascade_action.report.questions import question_wording
from cascade_action.report.repo_issue import issue_closed, issue_wording
from cascade_action.report.seal import seal_holds
from cascade_action.report.words import describe_change, headline
