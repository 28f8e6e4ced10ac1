import cupy as cp

import tunedb

SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, const float* y, float* out, int n) {
  int i = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
  for (int item = 0; item < ITEMS && i < n; ++item, i += blockDim.x) out[i] = a * x[i] + y[i];
}"""


@tunedb.benchmark(parameters={"threads": "64:1024:*2", "items": [1, 2, 4, 8]}, axes={"n": [2**20, 2**26]})
def saxpy(threads, items, n):
    kernel = cp.RawKernel(SOURCE, "saxpy", options=(f"-DITEMS={items}",))
    x, y, out = cp.arange(n, dtype=cp.float32), cp.ones(n, dtype=cp.float32), cp.zeros(n, dtype=cp.float32)
    blocks = -(-n // (threads * items))
    return lambda: kernel((blocks,), (threads,), (cp.float32(2), x, y, out, cp.int32(n)))
