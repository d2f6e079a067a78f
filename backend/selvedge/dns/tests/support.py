from io import BytesIO

DIGEST = "18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4"
_OWN_TO_A_ROW = ("id", "zone_id", "created_on", "modified_on", "comment_modified_on", "tags_modified_on")


class Records:
    """A new zone's records, through the API."""

    def __init__(self, api, name):
        self.api = api
        self.name = name
        self.zone_path = api.add_zone(name)
        self.path = f"{self.zone_path}/dns_records"

    def post(self, name, rtype, content=None, **fields):
        return self.api.send("POST", self.path, {"name": name, "type": rtype, "content": content, **fields})

    def add(self, name, rtype, content=None, **fields):
        return self.api.call("POST", self.path, {"name": name, "type": rtype, "content": content, **fields})

    def refusal(self, name, rtype, content=None, **fields):
        return self.api.refusal("POST", self.path, {"name": name, "type": rtype, "content": content, **fields})

    def warnings(self, name, rtype, content=None, **fields):
        answer = self.post(name, rtype, content, **fields).json()
        assert answer["success"], answer
        return [message["message"] for message in answer["messages"]]

    def at(self, record):
        return f"{self.path}/{record['id']}"

    def patch(self, record, **fields):
        return self.api.call("PATCH", self.at(record), fields)

    def batch(self, **operations):
        return self.api.call("POST", f"{self.path}/batch", operations)

    def listed(self, **query):
        return self.api.get(self.path, per_page=5000, **query)

    def state(self):
        """The records, without what differs from one copy of them to the next."""
        return [{key: value for key, value in row.items() if key not in _OWN_TO_A_ROW} for row in self.listed()]

    def lines(self):
        """Each record as `name ttl type content`, with the name relative to the zone."""
        return sorted(
            f"{row['name'].removesuffix(self.name)[:-1] or '@'} {row['ttl']} {row['type']} {row['content']}"
            for row in self.listed()
        )

    def upload(self, data, *, query="", **fields):
        file = BytesIO(data if isinstance(data, bytes) else data.encode())
        return self.api.client.post(f"/client/v4{self.path}/import{query}", {"file": file, **fields})

    def load(self, data, **options):
        response = self.upload(data, **options)
        assert response.status_code == 200, response.content
        return response.json()["result"]

    def export(self, **query):
        response = self.api.send("GET", f"{self.path}/export", query_params=query, headers={"Accept": "text/plain"})
        assert response.status_code == 200, response.content
        return response.content

    def clear(self):
        self.batch(deletes=self.listed())
