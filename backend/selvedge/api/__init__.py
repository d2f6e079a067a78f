"""The conventions of `/client/v4`: envelope, errors, paging, filters and the OpenAPI document."""
