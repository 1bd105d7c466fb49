// The C++ twin of examples/matmul.mojo.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#if defined(__AVX512F__)
constexpr long lanes = 16;
#elif defined(__AVX__)
constexpr long lanes = 8;
#else
constexpr long lanes = 4;
#endif
constexpr long size = 512, tileRows = 4, tileVectors = 2;

using Matrix = std::vector<float>;
using Vector [[gnu::vector_size(lanes * sizeof(float)), gnu::aligned(4), gnu::may_alias]] = float;

static const Vector &at(const float *address) { return *reinterpret_cast<const Vector *>(address); }
static Vector &at(float *address) { return *reinterpret_cast<Vector *>(address); }

static void scalar(const float *left, const float *right, float *product) {
  for (long row = 0; row < size; ++row) {
    for (long column = 0; column < size; ++column) {
      float total = 0;
      for (long inner = 0; inner < size; ++inner)
        total += left[row * size + inner] * right[inner * size + column];
      product[row * size + column] = total;
    }
  }
}

static void rows(const float *left, const float *right, float *product) {
  for (long row = 0; row < size; ++row) {
    for (long inner = 0; inner < size; ++inner) {
      float scale = left[row * size + inner];
      for (long column = 0; column < size; column += lanes)
        at(product + row * size + column) += scale * at(right + inner * size + column);
    }
  }
}

static void tiles(const float *left, const float *right, float *product) {
  for (long top = 0; top < size; top += tileRows) {
    for (long start = 0; start < size; start += tileVectors * lanes) {
      Vector tile[tileRows][tileVectors] = {};
      for (long inner = 0; inner < size; ++inner)
        for (long r = 0; r < tileRows; ++r)
          for (long v = 0; v < tileVectors; ++v)
            tile[r][v] +=
                left[(top + r) * size + inner] * at(right + inner * size + start + v * lanes);
      for (long r = 0; r < tileRows; ++r)
        for (long v = 0; v < tileVectors; ++v)
          at(product + (top + r) * size + start + v * lanes) = tile[r][v];
    }
  }
}

template <auto multiply>
static void measure(const char *name, int rounds, const Matrix &left, const Matrix &right) {
  using Clock = std::chrono::steady_clock;
  double bestRate = 0;
  long checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    Matrix product(size * size);
    Clock::time_point start = Clock::now();
    multiply(left.data(), right.data(), product.data());
    std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
    bestRate = std::max(bestRate, 2.0 * size * size * size / elapsed.count());
    checksum = 0;
    for (long index = 0; index < size * size; ++index)
      checksum += static_cast<long>(product[index]) * (index % 7 + 1);
  }
  std::printf("%s %.1f GFLOP/s, checksum %ld\n", name, bestRate, checksum);
}

int main() {
  Matrix left(size * size), right(size * size);
  for (long index = 0; index < size * size; ++index) {
    left[index] = static_cast<float>(index % 5);
    right[index] = static_cast<float>(index % 9);
  }
  measure<scalar>("scalar", 1, left, right);
  measure<rows>("rows", 10, left, right);
  measure<tiles>("tiles", 10, left, right);
}
