// Compiled once at configure time: nvcc includes its own headers and the C library's unasked.
extern "C" __global__ void probe() {}
