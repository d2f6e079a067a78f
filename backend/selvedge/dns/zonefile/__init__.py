"""Zone files (RFC 1035, 5), as name servers, DNS hosts and people write them."""
