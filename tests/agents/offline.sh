#!/bin/sh
# Runs a command with no network but loopback. Whatever it starts ends with it.
set -eu

PATH=$PATH:/usr/sbin:/sbin
[ "$(id -u)" = 0 ] || as_root=--map-root-user
isolate="unshare ${as_root:-} --net --pid --fork --kill-child --mount-proc"
if ! $isolate true; then
    echo 'cannot create namespaces: real agents need Linux, and root or user namespaces' >&2
    exit 1
fi
# The shell stays as process 1, to reap what the agents leave behind.
# shellcheck disable=SC2016 # the inner shell expands it
exec $isolate sh -c 'ip link set lo up && "$@"; exit $?' sh "$@"
