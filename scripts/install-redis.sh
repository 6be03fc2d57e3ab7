#!/bin/sh
# Makes sure that there is a redis-server of version 7 or later. Where the system offers none that
# new, one is put in .venv, and the system's is left alone.
set -eu
. scripts/apt.sh
venv=$PWD/.venv

is_installed() {
    for program in "$venv/bin/redis-server" redis-server valkey-server; do
        "$program" --version 2>/dev/null | grep -Eq 'v=([7-9]|[1-9][0-9])\.' && return
    done
    return 1
}

from_conda_forge() {
    conda=$(command -v micromamba || command -v mamba || command -v conda) &&
        "$conda" create --yes --quiet --prefix "$venv/redis" --override-channels -c conda-forge 'redis-server>=7' &&
        ln -sf "$venv/redis/bin/redis-server" "$venv/bin/redis-server"
}

from_homebrew() {
    command -v brew >/dev/null && brew install redis
}

from_apt() {
    ! command -v redis-server >/dev/null && apt_update &&
        apt-cache policy redis-server | grep -Eq 'Candidate: ([0-9]+:)?([7-9]|[1-9][0-9])\.' &&
        apt_install redis-server
}

from_source() {
    build=$(mktemp -d) &&
        curl -fsSL https://download.redis.io/redis-stable.tar.gz | tar -xz -C "$build" --strip-components 1 &&
        make -C "$build/src" -j 4 MALLOC=libc redis-server >/dev/null &&
        cp "$build/src/redis-server" "$venv/bin/" &&
        rm -r "$build"
}

for way in is_installed from_conda_forge from_homebrew from_apt from_source; do
    "$way" && is_installed && exit
done
echo "Redis 7 or later could not be installed: install it yourself, or set KHICHDI_REDIS_URL." >&2
exit 1
