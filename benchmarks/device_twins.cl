// The algorithms of `tensor_kernels.device`, in OpenCL C. M, N, K, LENGTH and PARTS are defined.
#define THREADS 256
#define SIDE 16
#define REACH 4
#define WIDTH (SIDE * REACH)
#define DEPTH 16
#define STRIDE (WIDTH + 4)
#define GROUP 16

kernel void matmul(global const float *a, global const float *b, global float *c) {
  local float left_panel[DEPTH * STRIDE] __attribute__((aligned(32)));
  local float right_panel[DEPTH * STRIDE] __attribute__((aligned(32)));
  const int across = (N + WIDTH - 1) / WIDTH;
  int thread = get_local_id(0), y = thread / SIDE, x = thread % SIDE;
  int top = get_group_id(0) / across * WIDTH, left = get_group_id(0) % across * WIDTH;
  float4 sums[REACH] = {0};
  for (int start = 0; start < K; start += DEPTH) {
#pragma unroll
    for (int i = 0; i < WIDTH * DEPTH / THREADS; ++i) {
      int row = thread / DEPTH + i * (THREADS / DEPTH), step = thread % DEPTH;
      left_panel[step * STRIDE + row] =
          top + row < M && start + step < K ? a[(top + row) * K + start + step] : 0;
    }
#pragma unroll
    for (int i = 0; i < WIDTH * DEPTH / THREADS; ++i) {
      int step = thread / WIDTH + i * (THREADS / WIDTH), column = thread % WIDTH;
      right_panel[step * STRIDE + column] =
          left + column < N && start + step < K ? b[(start + step) * N + left + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int step = 0; step < DEPTH; ++step) {
      float4 factors = *(local float4 *)(left_panel + step * STRIDE + y * REACH);
      float4 terms = *(local float4 *)(right_panel + step * STRIDE + x * REACH);
#pragma unroll
      for (int i = 0; i < REACH; ++i)
        sums[i] = fma(terms, (float4)factors[i], sums[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < REACH; ++i)
#pragma unroll
    for (int j = 0; j < REACH; ++j) {
      int row = top + y * REACH + i, column = left + x * REACH + j;
      if (row < M && column < N)
        c[row * N + column] = sums[i][j];
    }
}

// A block adds up `count` elements, and stores its total.
void add_up(global const float *x, int count, global float *total, local float *shared) {
  int lane = get_local_id(0);
  float sum = 0;
  for (int index = lane; index < count; index += THREADS)
    sum += x[index];
  shared[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < GROUP) {
    for (int other = lane + GROUP; other < THREADS; other += GROUP)
      sum += shared[other];
    shared[lane] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    for (int other = 1; other < GROUP; ++other)
      sum += shared[other];
    *total = sum;
  }
}

kernel void sum_parts(global const float *x, global float *parts) {
  local float shared[THREADS];
  add_up(x + get_group_id(0) * (LENGTH / PARTS), LENGTH / PARTS, parts + get_group_id(0), shared);
}

kernel void sum_total(global const float *parts, global float *total) {
  local float shared[THREADS];
  add_up(parts, PARTS, total, shared);
}
