import os

from hypothesis import settings

os.environ["DATAHUB_TELEMETRY_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
