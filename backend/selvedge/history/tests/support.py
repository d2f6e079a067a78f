class History:
    """A zone of `member`'s, and the ways back."""

    def __init__(self, member, name="shop.test"):
        self.member, self.zone = member, member.add_zone(name)
        self.id, self.records = self.zone.removeprefix("/zones/"), f"{self.zone}/dns_records"

    @property
    def newest(self):
        return self.member.get(f"{self.member.account}/changes", per_page=1)[0]["id"]

    def write(self, method, path, body=None):
        """Returns the change's path."""
        self.member.call(method, path, body)
        return f"{self.member.account}/changes/{self.newest}"

    def add(self, name, content="192.0.2.1", rtype="A", **fields):
        """Returns the record's path."""
        body = {"name": name, "type": rtype, "content": content, **fields}
        return f"{self.records}/{self.member.call('POST', self.records, body)['id']}"

    def undo(self, change):
        return f"{self.member.account}/changes/{self.member.call('POST', f'{change}/undo')['id']}"

    def why_not(self, change, status=400):
        return self.member.refusal("POST", f"{change}/undo", status=status)["message"]

    def contents(self):
        return sorted((each["name"].split(".")[0], each["content"]) for each in self.member.get(self.records))

    def differences(self, change):
        edits = self.member.get(f"{change}/edits")
        return {each["name"]: (each["before"], each["after"]) for edit in edits for each in edit["differences"]}
