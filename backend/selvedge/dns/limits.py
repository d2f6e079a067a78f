"""Every bound on DNS records, as stated in docs/dns.md."""

AUTOMATIC_TTL = 1
MIN_TTL = 30
MAX_TTL = 7 * 24 * 3600

MAX_RECORDS = 200_000
# With MAX_RECORDS names, a whole zone still fits one message to an edge.
MAX_ZONE_BYTES = 64 << 20
MAX_RECORDS_AT_NAME = 5_000
# Both below what an edge takes for one name.
MAX_TYPES_AT_NAME = 100
MAX_NAME_BYTES = 1 << 20
MAX_ORIGINS = 64
# A DNS message holds 65,535 bytes. The rest is for its header, question, EDNS and a signature.
MAX_SET_BYTES = 64_000
# Any byte may take four characters, as in \255.
MAX_CONTENT_LENGTH = 4 * MAX_SET_BYTES + 1_000

MAX_COMMENT_LENGTH = 500
MAX_TAGS = 20
MAX_TAG_NAME_LENGTH = 32
MAX_TAG_VALUE_LENGTH = 100

MAX_BATCH = 5_000
MAX_FILE_BYTES = 32 << 20
MAX_FILE_LINES = 1_000_000
MAX_WARNINGS_OF_A_KIND = 50
RECORDS_IN_PREVIEW = 500
