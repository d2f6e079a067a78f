from selvedge.zones.settings import StoredSetting


class FirewallSetting(StoredSetting):
    pass
