"""What must hold once the faults and the writes have ended."""

from tests.support.waiting import wait_for

VERSION_SIZE, DIGEST_SIZE = 8, 32


def edges_converge(site):
    """Each store has the database's digests, and the same bytes in every entry. Returns how many entries that is."""

    def entries():
        if site.sql("SELECT FROM changes_outboxitem"):
            return None
        published = {id_.bytes: digest for id_, digest in site.sql("SELECT scope_id, digest FROM fleet_publication")}
        wanted = {scope: digest for scope, digest in published.items() if any(digest)}
        for edge in site.edges:
            scopes = edge.table("scopes") or {}
            if {scope: row[VERSION_SIZE:][:DIGEST_SIZE] for scope, row in scopes.items()} != wanted:
                return None
        first, *others = ([edge.table(name) for name in ("entries", "claims")] for edge in site.edges)
        return all(other == first for other in others) and first[0]

    return len(wait_for(entries, "the edges to hold the same bytes", pause=0.2))


def nothing_is_lost(site, writer):
    recorded = {id_.hex for (id_,) in site.sql("SELECT id FROM changes_change")}
    assert set(writer.changes) <= recorded
    promised = {name: set() for name in writer.deleted}
    promised |= {name: {record.text} for name, record in writer.records.items()}
    with site.network.internet.entered():
        for edge in site.edges:
            assert {name: edge.ask(name, "TXT", tcp=True) for name in promised} == promised, edge.name
