import sys
from argparse import Namespace
from collections.abc import Collection

from selvedge_deploy.backups import archive
from selvedge_deploy.backups.sites import Site, find_site
from selvedge_deploy.whereabouts import django_with

UNFINISHED = "The restore is half done. Leave the control plane stopped, and run `selvedge restore FILE --replace`."


def backup(options: Namespace) -> None:
    site = find_site(options.data_dir)
    with archive.writing(options.file) as file, site.to_save() as settings, django_with(settings):
        from selvedge_deploy.backups.saving import save

        manifest = save(file, site.files(), with_keys=not options.without_keys)
    print(manifest, file=sys.stderr if options.file == archive.STANDARD_STREAM else sys.stdout)


def restore(options: Namespace) -> None:
    with archive.reading(options.file) as saved:
        print(saved.manifest, flush=True)
        if options.check:
            return
        site = find_site(options.data_dir)
        with site.to_restore(saved.keys.files) as settings, django_with(settings):
            restore_to(site, saved, options.without_edge, may_replace=options.replace)
    print(f"Restored. {site.next_step}")


def restore_to(site: Site, saved: archive.Backup, revoked_edges: Collection[str], *, may_replace: bool) -> None:
    from selvedge_deploy.backups.restoring import Restore

    restoring = Restore(saved, revoked_edges, may_replace)
    site.stop()
    try:
        restoring.load()
    except BaseException:
        site.start()
        raise
    try:
        site.take(saved.keys.files)
        for warning in restoring.settle():
            print(warning, file=sys.stderr)
    except BaseException:
        # Workers would now send stale signatures to the edges, and keys to those that were to be left out.
        print(UNFINISHED, file=sys.stderr)
        raise
    try:
        site.prepare()
    finally:
        site.start()
