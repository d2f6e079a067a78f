from selvedge.accounts.tests.support import Browser, SoftKey

HELD, CANNOT_WAIT = 9150, 9151


def id_of(path):
    return path.rpartition("/")[2]


def address(name="www", content="192.0.2.1"):
    return {"name": name, "type": "A", "content": content}


def held(response):
    """The id of the change that waits."""
    assert response.status_code == 403, response.content
    assert response.json()["errors"][0]["code"] == HELD, response.content
    assert "Selvedge-Change" not in response
    return response["Selvedge-Held"]


class KeyHolder(Browser):
    def __init__(self, member):
        super().__init__()
        self.sign_in(member)
        self.key = SoftKey()
        self.add_key(self.key)

    def signed_for(self, proposal):
        return {"credential": self.key.sign(self.call("POST", f"{proposal}/challenge")["options"])}

    def try_approving(self, proposal):
        return self.send("POST", f"{proposal}/approve", self.signed_for(proposal))

    def approve(self, proposal):
        return self.call("POST", f"{proposal}/approve", self.signed_for(proposal))


class Team:
    def __init__(self, owner, colleague, zone="shop.test"):
        self.owner, self.colleague, self.account = owner, colleague, owner.account
        self.colleagues_membership = owner.admit(colleague, "Super Administrator")
        self.first, self.second = KeyHolder(owner), KeyHolder(colleague)
        self.rule = f"{self.account}/two_person_rule"
        self.approvers = [member["id"] for member in owner.get(f"{self.account}/members")]
        if zone:
            self.zone = owner.add_zone(zone)
            self.records = f"{self.zone}/dns_records"

    def protect(self, *zones):
        self.owner.call("PATCH", self.rule, {"zones": list(map(id_of, zones)), "approvers": self.approvers})

    def proposal(self, response):
        return f"{self.account}/proposals/{held(response)}"

    def ask(self, method, path, body=None, *, by=None):
        """The proposal's path."""
        return self.proposal((by or self.owner).send(method, path, body))

    def agree(self, method, path, body=None):
        return self.second.approve(self.ask(method, path, body))

    def names(self):
        return [record["name"].partition(".")[0] for record in self.owner.get(self.records, order="name")]
