"""The worker's effects on the journal, the catalog and the forges. `steps.run_pass` lists them in order."""
