"""Loads rows of `orders`, given as JSON, into `wh.duckdb` in the working folder. It runs in dlt's own environment."""

import json
import sys

import dlt

pipeline = dlt.pipeline("shop", destination=dlt.destinations.duckdb("wh.duckdb"), dataset_name="raw")
pipeline.run(json.loads(sys.argv[1]), table_name="orders", write_disposition="append")
