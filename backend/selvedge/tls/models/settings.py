from selvedge.zones.settings import StoredSetting


class TlsSetting(StoredSetting):
    pass
