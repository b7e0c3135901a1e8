"""A plain search for a changed table and column, in every file.

It uses no format, and none of the SQL engine's parsing or binding, so that it does not share their mistakes.
"""

from cascade_action.repair.text_search.search import FOUND, TextSearch
from cascade_action.repair.text_search.selection import is_excluded
from cascade_action.repair.text_search.terms import SearchTerms
