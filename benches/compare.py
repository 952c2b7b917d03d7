"""Runs vecadd beside its peers, in one process and on the same arrays. Start it with ./peers."""

import argparse

import conditions
import from_host
import guide
import jobs
import natural
import resident
import stream
import torch
from native import Native

PARTS = {
    "resident": resident.against_peers,
    "alignment": resident.off_alignment,
    "conditions": conditions.against_cub,
    "new": natural.into_new_arrays,
    "chains": natural.in_chains,
    "compressed": natural.in_compressed_memory,
    "stream": stream.against_peers,
    "guide": guide.against_peers,
    "jobs": jobs.against_peers,
    "host": from_host.against_peers,
    "sizes": from_host.at_every_size,
    "transfers": from_host.transfers,
    "tenfold": from_host.at_ten_times_the_size,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/peers", description=__doc__)
    parser.add_argument("ours", help=argparse.SUPPRESS)
    parser.add_argument("peers", help=argparse.SUPPRESS)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown: {', '.join(unknown)}; the parts are {', '.join(PARTS)}")

    native = Native(arguments.ours, arguments.peers)
    print(f"{torch.cuda.get_device_name(0)}, PyTorch {torch.__version__}")
    for part in arguments.parts or PARTS:
        PARTS[part](native)
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
