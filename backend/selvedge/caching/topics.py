# A zone's CachePolicy entry.
CACHE = "cache"
# With the subject of one mark after it, in hexadecimal.
PURGE = "purge:"
