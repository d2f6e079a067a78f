"""Many zones, written straight into a stack's database as copies of one that it has published."""

from uuid import UUID, uuid4

import psycopg

from selvedge_workers.digest import digest_of

RECORDS = [
    {"name": "@", "type": "A", "content": "198.51.100.1"},
    {"name": "@", "type": "MX", "content": "mail.example.net", "priority": 10},
    {"name": "@", "type": "TXT", "content": "v=spf1 mx -all"},
    {"name": "_dmarc", "type": "TXT", "content": "v=DMARC1; p=reject"},
    {"name": "www", "type": "A", "content": "198.51.100.1"},
    {"name": "api", "type": "AAAA", "content": "2001:db8::1"},
    {"name": "mail", "type": "A", "content": "198.51.100.25"},
    {"name": "vpn", "type": "A", "content": "198.51.100.26"},
    {"name": "blog", "type": "CNAME", "content": "pages.example.net"},
    {"name": "shop", "type": "CNAME", "content": "stores.example.net"},
]
ZONES_AT_ONCE = 5000
# For each table: the column that names the zone, and the columns in which a copy differs.
_RENAMED = "replace(original.name, %(label)s, copy.label)"
_TABLES = {
    "changes_scope": ("id", {}),
    "zones_zone": ("id", {"name": _RENAMED}),
    "dns_dnsrecord": ("zone_id", {"id": "gen_random_uuid()", "name": _RENAMED}),
    "fleet_publication": ("scope_id", {"digest": "copy.digest", "published_on": "clock_timestamp()"}),
}


def label(number):
    """All are equally long, so that one can take another's place in wire format."""
    return f"site{number:07}"


def zone_name(number):
    return f"{label(number)}.test"


def add_original(stack):
    """Zone 0, through the API. Returns its id."""
    zone = stack.add_zone(zone_name(0))
    stack.call("POST", f"/zones/{zone['id']}/dns_records/batch", {"posts": RECORDS})
    return UUID(zone["id"])


def add_copies(stack, original_id, numbers):
    """They have no history. The stack's own workers find them published, and push them."""
    with psycopg.connect(stack.environment["SELVEDGE_DATABASE_URL"], autocommit=True) as database:
        database.execute("SET session_replication_role = replica; SET synchronous_commit = off")  # no foreign keys
        query = "SELECT key, value, version, topic FROM fleet_entry WHERE scope_id = %s AND value IS NOT NULL"
        entries = database.execute(query, [original_id]).fetchall()
        for start in range(0, len(numbers), ZONES_AT_ONCE):
            labels = {uuid4(): label(number) for number in numbers[start : start + ZONES_AT_ONCE]}
            with database.transaction():
                digests = _copy_entries(database, entries, labels)
                copies = {"ids": list(labels), "labels": list(labels.values()), "digests": digests}
                for table in _TABLES:
                    database.execute(_copying(database, table), {**copies, "id": original_id, "label": label(0)})
        database.execute("ANALYZE")


def _copy_entries(database, entries, labels):
    digests, old = [], label(0)
    statement = "COPY fleet_entry (scope_id, key, value, version, topic) FROM STDIN (FORMAT BINARY)"
    with database.cursor().copy(statement) as copy:
        copy.set_types(["uuid", "bytea", "bytea", "int8", "text"])
        for scope_id, new in labels.items():
            renaming, renamed = (old.encode(), new.encode()), {}
            for key, value, version, topic in entries:
                row = key.replace(*renaming), value.replace(*renaming)
                renamed[row[0]] = row[1]
                copy.write_row((scope_id, *row, version, topic.replace(old, new)))
            digests.append(digest_of(renamed))
    return digests


def _copying(database, table):
    zone_column, differing = _TABLES[table]
    names = [column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
    values = {name: f'original."{name}"' for name in names} | differing | {zone_column: "copy.id"}
    return f"""
        INSERT INTO {table} SELECT {", ".join(values.values())}
        FROM unnest(%(ids)s::uuid[], %(labels)s::text[], %(digests)s::bytea[]) AS copy (id, label, digest),
             {table} original
        WHERE original.{zone_column} = %(id)s
    """
