"""What a record says: its type and data, as DNS carries them and as the API and zone files write them."""
