"""The catalog: a DataHub server or a metadata file, behind one protocol."""
