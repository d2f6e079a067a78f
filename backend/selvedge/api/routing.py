"""Django's `path`, with the `id` converter registered."""

from django.urls import path, register_converter

from selvedge.api.fields import IdConverter

register_converter(IdConverter, "id")

__all__ = ["path"]
