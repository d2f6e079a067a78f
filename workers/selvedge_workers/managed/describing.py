"""How rules and profiles are presented."""

import re

from selvedge.firewall.managed import Profile
from selvedge_workers.managed.sources import for_people
from selvedge_workers.managed.syntax import Rule
from selvedge_workers.managed.variables import MACRO

TITLES = {
    "cpanel": "cPanel",
    "dokuwiki": "DokuWiki",
    "phpbb": "phpBB",
    "phpmyadmin": "phpMyAdmin",
    "sogo": "SOGo",
    "wordpress": "WordPress",
    "xenforo": "XenForo",
}


def description(rule: Rule) -> str:
    message = "".join(rule.links[0].values("msg")[:1])
    return for_people(MACRO.sub("…".encode().decode("latin-1"), message))


def categories(rule: Rule) -> list[str]:
    """Without references to outside catalogues, and without the tags that nearly every rule has."""
    tags = dict.fromkeys(tag.lower() for tag in rule.values("tag"))
    return [tag for tag in tags if re.fullmatch("[a-z0-9-]+", tag) and not tag.endswith(("-multi", "-disable"))]


def level_category(level: int) -> str:
    return f"paranoia-level-{level}"


def profile(name: str) -> Profile:
    return Profile(name, TITLES.get(name, name.replace("-", " ").title()))
