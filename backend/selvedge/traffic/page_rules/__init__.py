"""Cloudflare's older way to redirect, which octoDNS uses."""
