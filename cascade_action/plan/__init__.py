"""Works out a migration from an intention. It reads the catalog and the repositories, and writes only to a folder."""
