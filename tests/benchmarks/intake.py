"""Measures the daemon under a stream of 50-column schema events: its rate beside an idle action's, and its memory.

    python -m tests.benchmarks.intake rate
    python -m tests.benchmarks.intake memory

Each run is a process of its own, with the framework's Kafka source on librdkafka's mock broker, and a stand-in GMS.
"""

import argparse
import json
import logging
import multiprocessing
import statistics
import tempfile
import threading
import time
from pathlib import Path

from datahub_actions.action.action import Action
from datahub_actions.pipeline.pipeline import Pipeline

from cascade_action.model.event import Event
from tests.support import gms, kafka
from tests.support.company import START, dataset, envelope, schema_aspect

DATASETS = 2000
WINDOW = 4000  # events; the mock broker keeps only the newest few megabytes


class Idle(Action):
    @classmethod
    def create(cls, config_dict, ctx):
        return cls()

    def act(self, event):
        pass

    def close(self):
        pass


def schema(version, adding):
    """Every event rewrites a description. With `adding`, it also adds a column, and so opens or feeds an incident."""
    columns = " ".join(
        f"column_{number}:varchar(255)" for number in range(50 + (version // 10 + 1) * adding * bool(version))
    )
    aspect = schema_aspect(columns)
    for field in aspect["fields"]:
        field |= {"type": {"type": {"com.linkedin.schema.StringType": {}}}, "recursive": False, "isPartOfKey": False}
    aspect["fields"][0]["description"] = f"Version {version}"
    return aspect


def produce(rig, start, stop, changing):
    for number in range(start, stop):
        version, table = divmod(number, DATASETS)
        before, after = (json.dumps(schema(each, table < changing * DATASETS)) for each in (version, version + 1))
        event = Event(dataset(f"raw.t{table}"), "schemaMetadata", "UPSERT", START + number, after, before)
        rig.produce(envelope(event), flush=False)
    rig.flush()


def consume(pipeline_config, seen, seconds):
    """Counts events as they are acknowledged, and times them from the first."""
    logging.disable(logging.INFO)
    pipeline = Pipeline.create(pipeline_config)
    threading.Thread(target=pipeline.run, daemon=True).start()
    while not pipeline.stats().success_count:
        time.sleep(0.001)
    started = time.perf_counter()
    while True:
        if pipeline.stats().success_count != seen.value:
            seconds.value, seen.value = time.perf_counter() - started, pipeline.stats().success_count
        time.sleep(0.02)


def start_consumer(rig, server, folder, cascade):
    settings = {"state_dir": folder, "since": "2020-01-01T00:00:00Z", "settle_seconds": 10}
    action = {"type": "cascade", "config": settings} if cascade else {"type": "tests.benchmarks.intake:Idle"}
    config = {"name": Path(folder).name, "source": rig.source(), "datahub": server.block, "action": action}
    context = multiprocessing.get_context("spawn")
    seen, seconds = context.Value("i"), context.Value("d")
    config["options"] = {"failure_mode": "THROW", "failed_events_dir": folder}
    process = context.Process(target=consume, args=(config, seen, seconds), daemon=True)
    process.start()
    return process, seen, seconds


def wait_for(process, seen, count):
    while seen.value < count:
        assert process.is_alive()
        time.sleep(0.2)


def rate(rig, server, cascade):
    with tempfile.TemporaryDirectory(dir=".") as folder:
        process, seen, seconds = start_consumer(rig, server, folder, cascade)
        wait_for(process, seen, WINDOW)
        process.kill()
        process.join()
        return WINDOW / seconds.value


def compare_rates(rig, server, options):
    produce(rig, 0, WINDOW, options.changing)
    runs = [(rate(rig, server, cascade=False), rate(rig, server, cascade=True)) for _ in range(options.runs)]
    for idle, ours in runs:
        print(f"idle action {idle:.0f} events/s, Cascade {ours:.0f} events/s")
    print(f"median ratio {statistics.median(ours / idle for idle, ours in runs):.2f}")


def watch_memory(rig, server, options):
    with tempfile.TemporaryDirectory(dir=".") as folder:
        process, seen, seconds = start_consumer(rig, server, folder, cascade=True)
        for start in range(0, options.events, WINDOW):
            produce(rig, start, start + WINDOW, options.changing)
            wait_for(process, seen, start + WINDOW)
            if (start + WINDOW) % (5 * WINDOW) == 0:
                status = dict(line.split(":") for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
                resident, peak = (int(status[key].split()[0]) // 1024 for key in ("VmRSS", "VmHWM"))
                disk = sum(file.stat().st_size for file in Path(folder).glob("journal.db*")) // 2**20
                print(f"{start + WINDOW} events: {resident} MB resident, {peak} MB at the peak, journal {disk} MB")
        print(f"{options.events / seconds.value:.0f} events/s over the whole run, with the time to produce them")
        process.kill()
        process.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["rate", "memory"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--changing", type=float, default=0.1, help="the share of datasets that gain columns")
    options = parser.parse_args()
    with kafka.start() as rig, gms.serve() as server:
        (compare_rates if options.what == "rate" else watch_memory)(rig, server, options)


if __name__ == "__main__":
    main()
