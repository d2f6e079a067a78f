"""A zone's cache policy and purges as the workers would send them, written in the API's words."""

from selvedge.caching.reading import read_subjects
from selvedge.caching.rules import lower_cache_rule
from selvedge.caching.subjects import ZONE_SUBJECT
from selvedge.contract import cache_pb2 as pb
from selvedge.contract import edge_pb2
from selvedge.rules.expressions import Expressions, Lists
from selvedge.rules.models.rulesets import Rule

POLICY_KEY = bytes([edge_pb2.CACHE_POLICY])


def cache_policy(*rules, **settings):
    lowered = [lower_cache_rule(Rule(**rule), None, Expressions(Lists(None))) for rule in rules]
    return {POLICY_KEY: pb.CachePolicy(rules=lowered, **settings).SerializeToString()}


def mark(subject, stamp, floor=0):
    return {bytes([edge_pb2.PURGE_MARK]) + subject: pb.PurgeMark(stamp=stamp, floor=floor).SerializeToString()}


def purge(stamp, floor=0, *, zone="site.test", **named):
    entries = mark(ZONE_SUBJECT, stamp, floor)
    for subject in read_subjects(named, zone):
        entries |= mark(subject, stamp)
    return entries
