"""Who owns a file according to the repository's CODEOWNERS, read as its forge reads it."""

from cascade_action.impact.code_owners.lookup import CodeOwners
