"""Install programs from conda-forge that Debian lacks, or has too old: install_conda.py FOLDER PACKAGE…"""

import asyncio
import sys

import rattler


async def install(folder: str, wanted: list[str]) -> None:
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
