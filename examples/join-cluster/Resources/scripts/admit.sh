#!/bin/sh
# Usage: admit.sh DATA_DIR LEADER MEMBER. Prints the cluster's id, then its members.
set -eu
mkdir -p "$1/$2"
cd "$1/$2"
[ -s cluster-id ] || od -An -N8 -tx1 /dev/urandom | tr -d ' ' >cluster-id
for name in "$2" "$3"; do
    grep -qsxF -- "$name" members || echo "$name" >>members
done
cat cluster-id members
