import numpy as np
import pyopencl as cl

import tunedb

SOURCE = """
__kernel void transpose(__global const float* in, __global float* out, int n) {
  for (int i = 0; i < ROWS; ++i) {
    int x = get_global_id(0), y = get_global_id(1) * ROWS + i;
    out[x * n + y] = in[y * n + x];
  }
}"""
queue = cl.CommandQueue(cl.create_some_context(interactive=False))


@tunedb.benchmark(parameters={"width": "4:64:*2", "height": [1, 4, 16], "rows": [1, 4, 8]}, axes={"n": [512]})
def transpose(width, height, rows, n):
    kernel = cl.Program(queue.context, SOURCE).build(f"-DROWS={rows}").transpose
    matrix = np.random.rand(n, n).astype(np.float32)
    source = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix)
    target = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, matrix.nbytes)

    def launch():
        kernel(queue, (n, n // rows), (width, height), source, target, np.int32(n))

    launch()  # PoCL compiles at the first launch, and here that runs on all cores.
    return launch
