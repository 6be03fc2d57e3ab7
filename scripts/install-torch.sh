#!/bin/sh
# Installs torch with the given pip. On Linux the usual build brings gigabytes of CUDA, so it is
# taken only where there is a GPU.
set -eu
pip=$1
version=2.13.0

if [ "$(uname -s)" != Linux ]; then
    "$pip" install "torch==$version"
elif nvidia-smi >/dev/null 2>&1; then
    # CTranslate2 needs cuBLAS 12, whichever CUDA torch was built for.
    "$pip" install "torch==$version" nvidia-cublas-cu12
else
    "$pip" install "torch==$version+cpu" 2>/dev/null ||
        "$pip" install "torch==$version+cpu" --index-url https://download.pytorch.org/whl/cpu
fi
