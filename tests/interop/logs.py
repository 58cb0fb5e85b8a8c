"""Reading a table's log, and writing one by hand as another engine or an earlier lakekit would."""

import json


def commits(table):
    return sorted((table / "_delta_log").glob("*.json"))


def actions(table, kind):
    lines = (line for commit in commits(table) for line in commit.read_text().splitlines())
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def columns(table):
    return json.loads(actions(table, "metaData")[-1]["schemaString"])["fields"]


def edit(table, kind, change):
    """Puts `change(action)` in place of each action of one kind, or takes it out if that is None."""
    for commit in commits(table):
        kept = []
        for action in map(json.loads, commit.read_text().splitlines()):
            action.get("commitInfo", {}).pop("lakekitXxh3", None)
            if kind in action:
                action[kind] = change(action[kind])
            if None not in action.values():
                kept.append(json.dumps(action) + "\n")
        commit.write_text("".join(kept))


def field(name, kind, metadata=None, nullable=True):
    return {"name": name, "type": kind, "nullable": nullable, "metadata": metadata or {}}


def struct(*fields):
    return {"type": "struct", "fields": list(fields)}


def create(table, fields, protocol=(1, 2), features=(), properties=None, partition_by=(), more=()):
    """`features` are for writers only."""
    versions = {"minReaderVersion": protocol[0], "minWriterVersion": protocol[1]}
    metadata = {
        "id": "11111111-1111-1111-1111-111111111111",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps(struct(*fields)),
        "partitionColumns": list(partition_by),
        "configuration": properties or {},
        "createdTime": 1,
    }
    first = [{"protocol": versions | ({"writerFeatures": features} if features else {})}, {"metaData": metadata}, *more]
    (table / "_delta_log").mkdir(parents=True)
    (table / "_delta_log" / f"{0:020}.json").write_text("".join(json.dumps(action) + "\n" for action in first))
    return table
