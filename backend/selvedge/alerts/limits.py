from datetime import timedelta

from selvedge.accounts.throttling import HOUR, Limit

MAX_POLICIES = 100
MAX_WEBHOOKS = 20
MAX_DESTINATIONS = 20
MAX_FILTERED = 500
MAX_DESCRIPTION = 500
MAX_SECRET = 500
KEPT_FOR = timedelta(days=30)
TESTS = Limit("test alerts", 30, HOUR)
# From one organization to one address. What comes meanwhile waits, and goes in one mail.
MAILS = Limit("alert mails", 3, timedelta(minutes=5))
