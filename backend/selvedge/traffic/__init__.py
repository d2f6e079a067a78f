"""What happens to a request on its way to the origin."""
