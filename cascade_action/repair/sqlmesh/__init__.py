"""SQLMesh: its SQL models and audits, its external models and the inputs of its unit tests."""
