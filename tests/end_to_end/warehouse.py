"""The company's database on a real PostgreSQL."""

from contextlib import closing
from urllib.parse import urlsplit

import psycopg2


class Warehouse:
    def __init__(self, url):
        self._url = url
        parts = urlsplit(url)
        self.database = parts.path.lstrip("/")
        self.variables = {
            "WAREHOUSE_HOST": parts.hostname,
            "WAREHOUSE_PORT": str(parts.port),
            "WAREHOUSE_USER": parts.username,
            "WAREHOUSE_DATABASE": self.database,
        }

    def execute(self, sql):
        """Commits. Returns the rows of the last statement as dicts, if it is a query."""
        with closing(psycopg2.connect(self._url)) as connection, connection, connection.cursor() as cursor:
            cursor.execute(sql)
            names = [column.name for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor] if names else None

    def marts(self):
        """The rows of each table that dbt builds, by its name."""
        tables = self.execute("select tablename from pg_tables where schemaname = 'analytics'")
        names = [table["tablename"] for table in tables]
        return {name: self.execute(f"select * from analytics.{name} as mart order by mart") for name in names}
