"""The types that a warehouse gives the columns of a query, where its SQL leaves no doubt. Nothing is run."""
