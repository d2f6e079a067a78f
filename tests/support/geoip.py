"""Files in MaxMind's format, from a writer that shares no code with the edge's reader."""

from mmdb_writer import MMDBWriter
from netaddr import IPSet


def write_geoip(path, records, *, ip_version=6):
    """`records` are by network."""
    writer = MMDBWriter(ip_version=ip_version, ipv4_compatible=ip_version == 6)
    for network, record in records.items():
        writer.insert_network(IPSet([network]), record)
    writer.to_db_file(str(path))
    return path


def place(country, continent):
    return {"country": {"iso_code": country}, "continent": {"code": continent}}
