"""Run by Airflow's own Python. Prints the SQL of each task in the given DAG files, as JSON by file."""

import json
import runpy
import sys

from airflow.sdk import DAG

made, setup = [], DAG.__init__


def noted(self, *arguments, **named):
    setup(self, *arguments, **named)
    made.append(self)


DAG.__init__ = noted
rendered = {}
for path in sys.argv[1:]:
    made.clear()
    runpy.run_path(path)
    for dag in made:
        dag.fileloc = path
        for task in dag.tasks:
            task.render_template_fields({"ds": "2026-01-02", "params": dag.params.dump() | task.params.dump()})
            rendered.setdefault(path, []).extend([task.sql] if isinstance(task.sql, str) else task.sql)
print(json.dumps(rendered))
