"""Single sign-on by OpenID Connect, set up by each organization."""
