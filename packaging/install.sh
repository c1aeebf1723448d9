#!/bin/sh
# Installs or upgrades tma1 for this user. Nothing is stopped or replaced until the new programs
# have run on this machine, and nothing runs until the last line has been read.
set -eu

EXIT_NO_MANAGER=3

usage() {
    cat <<'EOF'
usage: [VARIABLE=value]... install.sh

Installs tma1 from the checkout or unpacked archive that this script is in, or from:

  TMA1_SOURCE       a git URL, which is cloned and built
  TMA1_RELEASE_URL  a release archive, or the folder that holds it; a URL or a path
  TMA1_VERSION      a tag of that source, or a folder below that URL (default: the newest)

  TMA1_INSTALL_DIR  where the programs go (default: ~/.tma1/bin)
  TMA1_ADAPTER      the agents to connect, with commas between, or all
  TMA1_SERVICE=0    register no service, and start nothing
  TMA1_FORCE=1      delete the data directory first, after asking
EOF
}

say() {
    printf 'tma1: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

refuse() {
    die "$*; nothing was changed"
}

has_program() {
    command -v "$1" >/dev/null 2>&1
}

find_platform() {
    case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    *) die "$(uname -s) is not supported; on Windows, run this inside WSL" ;;
    esac
    case $(uname -m) in
    x86_64 | amd64) processor=amd64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) processor=$(uname -m) ;;
    esac
}

read_variables() {
    [ -n "${HOME-}" ] || die 'HOME is not set'
    [ -z "${TMA1_SOURCE-}" ] || [ -z "${TMA1_RELEASE_URL-}" ] ||
        die 'set TMA1_SOURCE or TMA1_RELEASE_URL, not both'
    case ${TMA1_SERVICE:=1} in 0 | 1) ;; *) die 'TMA1_SERVICE must be 0 or 1' ;; esac
    case ${TMA1_FORCE:=0} in 0 | 1) ;; *) die 'TMA1_FORCE must be 0 or 1' ;; esac
    [ "$TMA1_FORCE" = 0 ] || (: </dev/tty) 2>/dev/null ||
        refuse 'TMA1_FORCE=1 deletes your data, so it needs a terminal to ask on'
    [ "${TMA1_VERSION-}" != latest ] || TMA1_VERSION=''
    bin=${TMA1_INSTALL_DIR:-$HOME/.tma1/bin}
    case $bin in
    /*) ;;
    \~/*) bin=$HOME/${bin#??} ;;
    *) bin=$PWD/$bin ;;
    esac
    bin=${bin%/}
}

# Each stage_ function leaves what is to be installed in $staged/bin and $staged/share.

# stage_checkout DIRECTORY
stage_checkout() {
    "$1/packaging/run" version >/dev/null || refuse 'the build failed'
    staged=$work/staged
    PATH=$PATH:/opt/homebrew/bin:/usr/local/bin cmake --install "$1/build" --prefix "$staged" \
        >/dev/null || refuse 'cannot gather what was built'
}

# The newest stable tag, else the newest of any kind, else nothing.
newest_tag() {
    tags=$(git ls-remote --tags --refs --sort=-version:refname -- "$TMA1_SOURCE" 'v[0-9]*' |
        sed 's|.*refs/tags/||')
    printf '%s\n' "$tags" | grep -v -e - | head -n 1 | grep . || printf '%s\n' "$tags" | head -n 1
}

stage_source() {
    has_program git || refuse 'TMA1_SOURCE needs git'
    export TMA1_VERSION="${TMA1_VERSION:-$(newest_tag)}"
    say "cloning $TMA1_SOURCE${TMA1_VERSION:+ at $TMA1_VERSION}"
    git -c advice.detachedHead=false clone --quiet --no-local --depth 1 \
        ${TMA1_VERSION:+"--branch=$TMA1_VERSION"} -- "$TMA1_SOURCE" "$work/source" ||
        refuse "cannot clone '$TMA1_SOURCE'"
    stage_checkout "$work/source"
}

# fetch URL_OR_PATH FILE
fetch() {
    case $1 in
    http://* | https://*)
        if has_program curl; then
            curl --fail --location --silent --show-error --speed-limit 1 --speed-time 60 \
                --proto-redir "=https,${1%%:*}" --output "$2" "$1"
        elif has_program wget; then
            wget --quiet --timeout=60 --tries=2 --output-document="$2" "$1"
        else
            refuse 'a download needs curl or wget'
        fi
        ;;
    *) cp -- "${1#file://}" "$2" ;;
    esac
}

sha256_of() {
    if has_program sha256sum; then
        sha256sum <"$1"
    else
        shasum -a 256 <"$1"
    fi | cut -c 1-64
}

stage_release() {
    url=${TMA1_RELEASE_URL%/}
    case $url in
    *.tar.gz) ;;
    *) url=$url/${TMA1_VERSION:+$TMA1_VERSION/}tma1-server-$system-$processor.tar.gz ;;
    esac
    say "fetching $url"
    fetch "$url" "$work/archive" || refuse "cannot fetch '$url'"
    fetch "$url.sha256sum" "$work/checksum" || refuse "cannot fetch the checksum '$url.sha256sum'"
    expected=$(grep -Eo '[0-9a-fA-F]{64}' "$work/checksum" | head -n 1 | tr A-F a-f)
    [ -n "$expected" ] || refuse "'$url.sha256sum' holds no SHA-256 checksum"
    actual=$(sha256_of "$work/archive")
    [ "$actual" = "$expected" ] ||
        refuse "the archive's checksum is $actual, and should be $expected"
    staged=$work/staged
    mkdir "$staged"
    tar -xzf "$work/archive" -C "$staged" --strip-components=1 --no-same-owner ||
        refuse "cannot unpack '$url'"
}

# Piped into a shell, this script is no file and so is in no folder.
stage_surroundings() {
    here=''
    [ ! -f "$0" ] || here=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd)
    [ -z "${TMA1_VERSION-}" ] || die 'TMA1_VERSION needs TMA1_SOURCE or TMA1_RELEASE_URL'
    if [ -f "$here/run" ] && [ -f "$here/../CMakeLists.txt" ]; then
        stage_checkout "${here%/*}"
    elif [ -n "$here" ] && [ -f "$here/bin/tma1" ]; then
        staged=$here
    else
        die 'set TMA1_SOURCE to a git URL, or TMA1_RELEASE_URL to a release archive'
    fi
}

# verify PROGRAM ARGUMENT
verify() {
    program=$staged/bin/$1
    [ -f "$program" ] || refuse "this is no release of tma1: it has no bin/$1"
    answer=$("$program" "$2" 2>&1) && return
    missing=$(ldd "$program" 2>/dev/null | awk '/=> not found/ { printf " %s", $1 }')
    [ -n "$missing" ] || refuse "the new $1 does not run on this machine: $answer"
    say "the new $1 needs shared libraries that this machine lacks:$missing"
    refuse 'install them, use the .deb, or build from source with TMA1_SOURCE'
}

# Takes on the data directory, port and agents' folders of a service that is already there.
follow_service() {
    exports=$("$staged/bin/tma1" service env) || refuse 'the settings are not usable'
    eval "$exports"
}

# Also when its store is not ready, which makes `status` fail.
has_daemon() {
    "$staged/bin/tma1" status --json 2>/dev/null | grep -q .
}

# The programs stay, and so does what keeps the agents connected and lets them be disconnected.
delete_data() {
    [ -d "$TMA1_DATA_DIR" ] || return 0
    data=$(cd -P -- "$TMA1_DATA_DIR" && pwd)
    case $(cd -P -- "$HOME" && pwd)/ in
    "${data%/}"/*) refuse "'$data' holds your home folder" ;;
    esac
    if [ ! -e "$data/daemon.lock" ] && [ ! -e "$data/.tma1-version" ]; then
        say "no daemon has used '$data', so nothing there is deleted"
        return
    fi
    printf 'Delete all history, memories and settings in %s? Type yes: ' "$data" >/dev/tty
    read -r reply </dev/tty || reply=''
    [ "$reply" = yes ] || refuse 'the answer was not yes'
    [ "$TMA1_SERVICE" = 0 ] || "$staged/bin/tma1" service stop >/dev/null 2>&1 || true
    ! has_daemon || refuse "stop the daemon that is running on '$data' first"
    find "$data" -mindepth 1 -maxdepth 1 ! -name bin ! -name share ! -name hooks \
        ! -name install.json -exec rm -rf -- {} +
    say "deleted the data in $data"
}

# A rename leaves no moment without a program, so hooks that fire meanwhile find one.
put_in_place() {
    (umask 077 && mkdir -p "$bin") &&
        incoming=$(mktemp -d "$bin/.tma1-new.XXXXXX") &&
        cp "$staged/bin/tma1" "$staged/bin/tma1-hook" "$incoming" &&
        ln -s tma1 "$incoming/tma1-server" || return
    for name in tma1-hook tma1 tma1-server; do
        mv -f "$incoming/$name" "$bin/$name" || die "cannot replace '$bin/$name'; run this again"
    done
}

# Only ~/.tma1 is ours to fill. `man` looks there when its bin is on PATH.
put_documents() {
    [ "$bin" = "$HOME/.tma1/bin" ] && [ -d "$staged/share" ] || return 0
    cp -R "$staged/share" "$incoming/share" && rm -rf "$HOME/.tma1/share" &&
        mv "$incoming/share" "$HOME/.tma1/share"
}

start_service() {
    status=$EXIT_NO_MANAGER
    if [ "$TMA1_SERVICE" = 1 ]; then
        "$bin/tma1" service install && status=0 || status=$?
    fi
    case $status in
    0) is_started=true ;;
    "$EXIT_NO_MANAGER") is_started=false ;;
    *) is_started=false failure='the service did not start' ;;
    esac
}

connect_agents() {
    if [ -f "$TMA1_DATA_DIR/install.json" ]; then
        "$bin/tma1" install --refresh --skip-project-files ||
            say 'warning: some agents could not be brought up to date'
    fi
    set -f
    for name in $(printf %s "${TMA1_ADAPTER-}" | tr , ' '); do
        "$bin/tma1" install --adapter="$name" --skip-project-files ||
            say "warning: '$name' is not connected"
    done
}

advise() {
    printf '\nInstalled %s in %s\n\n' "$("$bin/tma1" version)" "$bin"
    case :$PATH: in
    *:"$bin":*) ;;
    *) printf "Add it to PATH in your shell's profile:  export PATH=\"%s:\$PATH\"\n" "$bin" ;;
    esac
    if ! $is_started && has_daemon; then
        echo 'The daemon from before is still running. Restart it to finish the upgrade.'
    elif ! $is_started; then
        echo 'Start the daemon:                        tma1'
    fi
    echo "See the dashboard:                       tma1 open (http://localhost:$TMA1_PORT)"
    [ -n "${TMA1_ADAPTER-}" ] || [ -f "$TMA1_DATA_DIR/install.json" ] ||
        echo 'Connect your agents:                     tma1 install --adapter all'
    echo 'Check everything:                        tma1 doctor'
}

main() {
    case $#:${1-} in
    0:) ;;
    1:-h | 1:--help) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
    esac
    find_platform
    read_variables
    failure='' incoming=''
    work=$(mktemp -d "${TMPDIR:-/tmp}/tma1-install.XXXXXX")
    trap 'rm -rf "$work" ${incoming:+"$incoming"}' EXIT
    trap 'exit 130' HUP INT TERM

    if [ -n "${TMA1_RELEASE_URL-}" ]; then
        stage_release
    elif [ -n "${TMA1_SOURCE-}" ]; then
        stage_source
    else
        stage_surroundings
    fi
    verify tma1 version
    verify tma1-hook --help
    follow_service

    [ "$TMA1_FORCE" = 0 ] || delete_data
    put_in_place || die "cannot write in '$bin'; the programs there were not replaced"
    put_documents || say 'warning: cannot install the manual'
    start_service
    connect_agents
    [ -z "$failure" ] || die "the programs are in '$bin', but $failure"
    advise
}

# The braces keep a download that was cut short from running a part of this line.
{ main "$@" </dev/null; }
