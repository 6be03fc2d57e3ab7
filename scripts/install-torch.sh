#!/bin/sh
# Installs torch with the given pip. On Linux the usual build brings gigabytes of CUDA, so it is
# taken only where there is a GPU, or where a second argument says `cuda` rather than `cpu`.
set -eu
pip=$1
device=${2:-$(nvidia-smi >/dev/null 2>&1 && echo cuda || echo cpu)}
version=2.13.0

if [ "$(uname -s)" != Linux ]; then
    "$pip" install "torch==$version"
elif [ "$device" = cuda ]; then
    # CTranslate2 needs cuBLAS 12, whichever CUDA torch was built for.
    "$pip" install "torch==$version" nvidia-cublas-cu12
else
    "$pip" install "torch==$version+cpu" 2>/dev/null ||
        "$pip" install "torch==$version+cpu" --index-url https://download.pytorch.org/whl/cpu
fi
