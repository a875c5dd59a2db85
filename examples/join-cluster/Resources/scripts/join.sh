#!/bin/sh
# Usage: join.sh DATA_DIR MEMBER CLUSTER_ID MEMBERS...
set -eu
mkdir -p "$1/$2"
cd "$1/$2"
member=$2 cluster=$3
shift 3
if [ -s cluster-id ] && [ "$(cat cluster-id)" != "$cluster" ]; then
    echo "$member is already in cluster $(cat cluster-id)" >&2
    exit 1
fi
echo "$cluster" >cluster-id
printf '%s\n' "$@" >members
echo "$member joined cluster $cluster, which has $# members."
