#include "image/device/cells.cuh"
extern "C" __global__ void fdtdk_image_nothing() {}
