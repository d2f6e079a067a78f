"""Generated requests, and what the edge and ModSecurity each make of them."""
