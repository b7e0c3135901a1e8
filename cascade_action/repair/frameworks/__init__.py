"""What SQLMesh, Dataform and Cube share: SQL that is put together from pieces, beside code that is never run."""
