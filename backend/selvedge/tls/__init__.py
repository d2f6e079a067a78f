"""HTTPS: settings, certificates and the private authorities."""
