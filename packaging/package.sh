#!/bin/sh
# Builds, and leaves the release's packages and their checksums in build/packages.
set -eu
CDPATH='' cd -P -- "$(dirname "$0")/.."

# shellcheck source=packaging/packages.sh
. packaging/packages.sh

find_package_manager
if [ -f /etc/debian_version ]; then
    want_program dpkg-shlibdeps dpkg-dev '' ''
    want_program file file '' ''
    install_wanted
fi
packaging/run version >/dev/null
cmake "-DTMA1_VERSION=${TMA1_VERSION:-dev}" build >/dev/null
packaging/run version >&2
rm -rf build/packages
(umask 022 && cd build && cpack) >&2
rm -rf build/packages/_CPack_Packages
ls -d build/packages/*
