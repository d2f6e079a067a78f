from selvedge.dns.actions.editing import Batch, Edited, create_record, edit_records
from selvedge.dns.actions.importing import Imported, import_zone_file

__all__ = ["Batch", "Edited", "Imported", "create_record", "edit_records", "import_zone_file"]
