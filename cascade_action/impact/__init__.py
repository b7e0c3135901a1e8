"""What a change touches downstream, by lineage and by SQL, and how much that matters."""

from cascade_action.impact.exposure import MissingRepairs, exposed, union
from cascade_action.impact.facts import describe
from cascade_action.impact.lineage_readers import ask_lineage, lineage_leftovers
from cascade_action.impact.mapping import dataset_of, datasets_of, locate_dataset
from cascade_action.impact.patch_index import by_cause
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.impact.risk import score
from cascade_action.impact.rules import Rules, load_rules
from cascade_action.impact.walk import Limits, assess
