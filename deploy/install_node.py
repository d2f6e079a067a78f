"""Install conda-forge's Node in the folder given, for systems whose own is too old to build the dashboard."""

import asyncio
import sys

import rattler


async def install_node(folder: str) -> None:
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["nodejs >=22.12,<23"], virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_node(sys.argv[1]))
