"""The workloads of python_calls.py, which is imported only when the package is wanted."""

from library import Voxcl

CALLS = ("fdk", "register", "demons", "rotate", "warp", "median", "statistics", "centroids")
WORKLOADS = {f"{call}-{side}": (call, side) for call in CALLS for side in (24, 120, 250)}


def run(voxcl: Voxcl, name: str, _with_peers: bool) -> bool:
    from python_calls import compare

    return compare(voxcl, *WORKLOADS[name])
