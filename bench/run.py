"""Times voxcl beside the peers that are installed, and checks that their results agree."""

import argparse
import sys
from pathlib import Path

import commands
import demons
import fdk
import fdk_kinds
import fdk_scale
import growth
import measuring
import python_overhead
import rotation
import spots
import warp
from library import Voxcl

from measure import print_row

BENCHMARKS = {
    "fdk": fdk,
    "kinds": fdk_kinds,
    "scale": fdk_scale,
    "growth": growth,
    "demons": demons,
    "rotation": rotation,
    "warp": warp,
    "measure": measuring,
    "spots": spots,
    "python": python_overhead,
    "command": commands,
}
MEASURING = [
    *("measure:stats-512-float32", "measure:stats-512-uint16", "spots:60x16"),
    *("measure:median1-4096-float32", "measure:median1-4096-uint16"),
]
GPU_WORK = [
    *("fdk:M", "fdk:L", "demons:256-classic", "demons:256-symmetric", "demons:256-diffeomorphic"),
    *("rotation:512-float32", "rotation:512-uint16", "rotation:512-float32-cubic", "warp:512"),
    *(*MEASURING, "measure:median1-512-float32", "measure:median1-512-uint16"),
]
CPU_WORK = [
    *("fdk:S", "demons:128-classic", "demons:128-symmetric", "demons:128-diffeomorphic"),
    *("rotation:250-float32", "rotation:250-uint16", "rotation:250-uint16-cubic", "warp:250"),
    *(*MEASURING, "measure:median1-250-float32", "measure:median1-250-uint16"),
]


def parse_arguments() -> argparse.Namespace:
    known = [f"{kind}:{name}" for kind, module in BENCHMARKS.items() for name in module.WORKLOADS]
    built = Path(__file__).parent.parent / "build" / "lib" / "libvoxcl_bench.so"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--device", default="")
    parser.add_argument("--library", type=Path, default=built)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--tuning", default="", help="overrides, as name=value,name=value")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    if unknown := set(arguments.work) - set(known):
        parser.error(f"unknown work: {', '.join(sorted(unknown))}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    voxcl = Voxcl(arguments.library, arguments.device, arguments.tuning, arguments.repeats)
    print(f"{voxcl.name}: medians of {arguments.repeats} after a warm-up\n")
    print_row("Work", "Call", "voxcl ms", "Peer", "Peer ms", "Ratio", "Difference")
    print_row(*["---"] * 7)
    agrees = True
    for work in arguments.work or (GPU_WORK if voxcl.is_gpu else CPU_WORK):
        kind, name = work.split(":")
        agrees &= BENCHMARKS[kind].run(voxcl, name, arguments.peers)
    voxcl.close()
    if not agrees:
        print("A result differs from its peer's by more than the tolerance.", file=sys.stderr)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
