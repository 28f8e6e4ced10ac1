#include "nvbench_helper.cuh"

int elements_of_input() { return 100; }
