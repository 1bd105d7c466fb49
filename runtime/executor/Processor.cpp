#include "runtime/executor/Processor.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace fervor::runtime {
namespace {

#ifdef __x86_64__

enum Register : uint8_t { EAX, EBX, ECX, EDX };
/// The registers that the system must save, as bits of XCR0.
enum State : uint32_t { Plain = 0, Ymm = 0x6, Zmm = 0xe6, Apx = 1 << 19 };

struct Feature {
  std::string_view name;
  uint32_t leaf, subleaf;
  Register place;
  uint32_t bit;
  State state;
};

constexpr uint32_t extended = 0x80000001;
constexpr Feature known[] = {
    {"sse3", 1, 0, ECX, bit_SSE3, Plain},
    {"ssse3", 1, 0, ECX, bit_SSSE3, Plain},
    {"sse4.1", 1, 0, ECX, bit_SSE4_1, Plain},
    {"sse4.2", 1, 0, ECX, bit_SSE4_2, Plain},
    {"movbe", 1, 0, ECX, bit_MOVBE, Plain},
    {"popcnt", 1, 0, ECX, bit_POPCNT, Plain},
    {"avx", 1, 0, ECX, bit_AVX, Ymm},
    {"fma", 1, 0, ECX, bit_FMA, Ymm},
    {"f16c", 1, 0, ECX, bit_F16C, Ymm},
    {"lzcnt", extended, 0, ECX, bit_LZCNT, Plain},
    {"sse4a", extended, 0, ECX, bit_SSE4a, Plain},
    {"xop", extended, 0, ECX, bit_XOP, Ymm},
    {"fma4", extended, 0, ECX, bit_FMA4, Ymm},
    {"tbm", extended, 0, ECX, bit_TBM, Plain},
    {"bmi", 7, 0, EBX, bit_BMI, Plain},
    {"bmi2", 7, 0, EBX, bit_BMI2, Plain},
    {"avx2", 7, 0, EBX, bit_AVX2, Ymm},
    {"avx512f", 7, 0, EBX, bit_AVX512F, Zmm},
    {"avx512dq", 7, 0, EBX, bit_AVX512DQ, Zmm},
    {"avx512ifma", 7, 0, EBX, bit_AVX512IFMA, Zmm},
    {"avx512cd", 7, 0, EBX, bit_AVX512CD, Zmm},
    {"avx512bw", 7, 0, EBX, bit_AVX512BW, Zmm},
    {"avx512vl", 7, 0, EBX, bit_AVX512VL, Zmm},
    {"avx512vbmi", 7, 0, ECX, bit_AVX512VBMI, Zmm},
    {"avx512vbmi2", 7, 0, ECX, bit_AVX512VBMI2, Zmm},
    {"gfni", 7, 0, ECX, bit_GFNI, Plain},
    {"avx512vnni", 7, 0, ECX, bit_AVX512VNNI, Zmm},
    {"avx512bitalg", 7, 0, ECX, bit_AVX512BITALG, Zmm},
    {"avx512vpopcntdq", 7, 0, ECX, bit_AVX512VPOPCNTDQ, Zmm},
    {"avx512fp16", 7, 0, EDX, bit_AVX512FP16, Zmm},
    {"avxvnni", 7, 1, EAX, bit_AVXVNNI, Ymm},
    {"avx512bf16", 7, 1, EAX, bit_AVX512BF16, Zmm},
    {"avxifma", 7, 1, EAX, bit_AVXIFMA, Ymm},
    {"avxvnniint8", 7, 1, EDX, bit_AVXVNNIINT8, Ymm},
    {"avxneconvert", 7, 1, EDX, bit_AVXNECONVERT, Ymm},
    {"avxvnniint16", 7, 1, EDX, bit_AVXVNNIINT16, Ymm},
    {"avx10.1", 7, 1, EDX, bit_AVX10, Zmm},
    {"egpr", 7, 1, EDX, bit_APXF, Apx},
};

bool has(const Feature &feature) {
  uint32_t words[4] = {}, saved = 0, high = 0;
  __get_cpuid(1, &words[EAX], &words[EBX], &words[ECX], &words[EDX]);
  if (words[ECX] & bit_OSXSAVE)
    asm("xgetbv" : "=a"(saved), "=d"(high) : "c"(0));
  return (saved & feature.state) == feature.state &&
         __get_cpuid_count(feature.leaf, feature.subleaf, &words[EAX], &words[EBX], &words[ECX],
                           &words[EDX]) &&
         (words[feature.place] & feature.bit);
}

std::vector<std::string_view> findAbsent() {
  std::vector<std::string_view> absent;
  for (const Feature &feature : known)
    if (!has(feature))
      absent.push_back(feature.name);
  return absent;
}

#else

std::vector<std::string_view> findAbsent() { return {}; }

#endif

} // namespace

std::string missingFeatures(std::span<const std::string> features) {
  // Under a hypervisor, each question takes many microseconds.
  static const std::vector<std::string_view> absent = findAbsent();
  std::string missing;
  for (const std::string &name : features)
    if (std::ranges::find(absent, name) != absent.end())
      missing += (missing.empty() ? "" : ", ") + name;
  return missing;
}

} // namespace fervor::runtime
