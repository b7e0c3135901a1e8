"""The life cycle of incidents and proposals, as pure functions over frozen values. `reconcile` has the effects."""
