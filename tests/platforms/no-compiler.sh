#!/bin/sh
# Stands where a C compiler for macOS would, for `cargo clippy`. It leaves an empty file for each object.
while [ $# -gt 0 ]; do
  # Only Microsoft's compiler takes this.
  if [ "$1" = '-?' ]; then exit 1; fi
  if [ "$1" = -o ]; then : >"$2"; fi
  shift
done
