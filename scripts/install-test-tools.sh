#!/bin/sh
# Installs the browser and the database server that some tests use. Without them those tests skip.
set -eu
. scripts/apt.sh

set --
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
    set -- chromium
command -v pg_ctl >/dev/null || ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1 || set -- "$@" postgresql
[ $# = 0 ] || { apt_update && apt_install "$@"; } || echo "The tests that need these will be skipped: $*" >&2
