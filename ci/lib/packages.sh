# shellcheck shell=bash disable=SC2154
# Real CUDA packages for the tests, in $deps/packages. None of them is committed.

# pypi_download NAME REQUIREMENT [PIP OPTION...]: into $deps/packages/NAME.
pypi_download() {
  local folder=$deps/packages/$1
  shift
  [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
  echo "Downloading from PyPI: $1"
  rm -rf "$folder"
  quietly python3 -m pip download --no-deps --no-cache-dir --dest "$folder" "$@" || die "cannot download $1"
  echo "$*" >"$folder/.packages"
}

# wheel NAME REQUIREMENT PLATFORM
wheel() {
  pypi_download "$1" "$2" --only-binary=:all: --python-version 3.11 --platform "$3"
}

# unpacked_wheel NAME REQUIREMENT PLATFORM: for the programs in it.
unpacked_wheel() {
  wheel "$@"
  [[ ! -d $deps/packages/$1/nvidia ]] || return 0
  python3 -m zipfile --extract "$deps/packages/$1"/*.whl "$deps/packages/$1"
  chmod +x "$deps/packages/$1"/nvidia/*/bin/*
}

# The compiler of the PTX cache.
install_nvrtc() {
  conda_environment "$deps/packages/cudatoolkit-11.0" cudatoolkit=11.0.3
}

install_test_packages() {
  conda_environment "$deps/packages/libraries-13.0" cuda-version=13.0 libcublas libcufft libcurand \
    libcusolver libcusparse libnpp libnvjpeg
  install_nvrtc
  conda_environment "$deps/packages/driver-stub" cuda-version=12.4 cuda-driver-dev
  conda_environment "$deps/packages/scipy" python=3.12 scipy scikit-image
  wheel torch torch==2.5.1 manylinux1_x86_64
  wheel cublas-12 nvidia-cublas-cu12==12.9.1.4 manylinux_2_27_x86_64
  wheel cufft-11.8 nvidia-cufft-cu11==10.9.0.58 manylinux2014_x86_64
  wheel cufft-12.9 nvidia-cufft-cu12==11.4.1.4 manylinux2014_x86_64
  wheel curand-windows nvidia-curand-cu12==10.3.10.19 win_amd64
  wheel curand-aarch64 nvidia-curand-cu12==10.3.10.19 manylinux_2_27_aarch64
  wheel cusparse-12.4 nvidia-cusparse-cu12==12.3.1.170 manylinux2014_x86_64
  wheel nvjitlink-12.0 nvidia-nvjitlink-cu12==12.0.140 manylinux1_x86_64
  wheel nvjitlink-12.4 nvidia-nvjitlink-cu12==12.4.127 manylinux2014_x86_64
  conda_environment "$deps/packages/compat-575" cuda-compat-impl=575.57.08
  conda_environment "$deps/packages/nvrtc-12.0" cuda-nvrtc=12.0
  conda_environment "$deps/packages/nvrtc-13.2" cuda-nvrtc=13.2
  unpacked_wheel nvcc-11.8 nvidia-cuda-nvcc-cu11==11.8.89 manylinux2014_x86_64
  pypi_download fdtdz fdtdz==1.1.3
}
