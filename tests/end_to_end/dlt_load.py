"""Loads rows of `orders`, given as JSON, into `wh.duckdb` in the working folder. It runs in dlt's own environment."""

import json
import sys

import dlt

# By default dlt keeps its state outside the working folder, where the next run would find it.
destination = dlt.destinations.duckdb("wh.duckdb")
pipeline = dlt.pipeline("shop", pipelines_dir="pipelines", destination=destination, dataset_name="raw")
pipeline.run(json.loads(sys.argv[1]), table_name="orders", write_disposition="append")
