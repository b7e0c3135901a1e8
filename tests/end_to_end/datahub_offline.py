"""The `datahub` command, without the look for newer releases that `datahub ingest` makes and has no setting for."""

from datahub.upgrade import upgrade

if __name__ == "__main__":
    assert upgrade.retrieve_version_stats, "DataHub has moved its version check"
    upgrade.retrieve_version_stats = lambda *_, **__: None

    # Only now, because its modules import that function by name.
    from datahub.entrypoints import main

    main()
