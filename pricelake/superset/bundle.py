"""The dashboard's files as the ZIP that Superset imports."""

import re
import uuid
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ruamel.yaml import YAML

from pricelake.superset.connections import Connection

_FILES = Path(__file__).parent / "dashboard"
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def write_bundle(path: Path, connection: Connection) -> None:
    """Each place gets ids of its own.

    Superset keeps a database whose id it knows, so with shared ids, a dashboard for your own home
    would show the prices of the demo that you imported before.
    """
    changes = {
        "databases": {
            "database_name": f"pricelake {connection.place}",
            "sqlalchemy_uri": connection.uri,
        },
        "datasets": {"schema": connection.schema},
        "dashboards": {"dashboard_title": f"Prices ({connection.label})"},
    }

    def own_id(shared: re.Match[str]) -> str:
        return str(uuid.uuid5(uuid.UUID(shared[0]), connection.place))

    yaml = YAML()
    with ZipFile(path, "w", ZIP_DEFLATED) as bundle:
        for file in sorted(_FILES.rglob("*.yaml")):
            content = yaml.load(_UUID.sub(own_id, file.read_text(encoding="utf-8")))
            content.update(changes.get(file.parent.name, {}))
            if "table_name" in content:  # On SQLite, Superset lets no two datasets share a name.
                content["table_name"] += f"_{content['database_uuid'][:6]}"
            with bundle.open(f"dashboard/{file.relative_to(_FILES).as_posix()}", "w") as entry:
                yaml.dump(content, entry)
