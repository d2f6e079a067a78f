"""Each adds one through the API, and returns it with its `url`."""

from secrets import token_hex


def _add(caller, path, body):
    added = caller.call("POST", path, body)
    return {**added, "url": f"{path}/{added['id']}"}


def add_monitor(member, **fields):
    return _add(member, f"{member.account}/load_balancers/monitors", fields)


def pool_body(*origins, **fields):
    origins = [{"address": each} if isinstance(each, str) else each for each in origins or ["127.0.0.1"]]
    return {"name": token_hex(4), "origins": origins, **fields}


def add_pool(member, *origins, **fields):
    return _add(member, f"{member.account}/load_balancers/pools", pool_body(*origins, **fields))


def balancer_body(name, *pools, **fields):
    return {"name": name, "default_pools": [pool["id"] for pool in pools], "fallback_pool": pools[-1]["id"], **fields}


def add_balancer(member, zone, name, *pools, **fields):
    return _add(member, f"{zone}/load_balancers", balancer_body(name, *pools, **fields))
