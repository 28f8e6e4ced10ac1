// This is included before a CUB benchmark's source, in a build that is never timed. With --profile, NVBench
// makes one launch between cudaProfilerStart and cudaProfilerStop, and the program then writes each of its
// thrust::device_vectors to a file named NUMBER.TYPE, in its working folder. NUMBER.changed marks those that
// the launch has changed.
#include <cuda_profiler_api.h>
#include <thrust/device_allocator.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tunedb_dump {

// A vector's memory on the card.
struct Vector {
  void* start;
  std::size_t bytes;
  void (*write)(const std::string& name, const std::vector<char>& contents);
  std::size_t digest_before;
};
static std::list<Vector> vectors;

inline std::size_t digest_of(const std::vector<char>& bytes) {
  return std::hash<std::string_view>()({bytes.data(), bytes.size()});
}

// Of a long vector, only the two ends are written whole. The rest is covered by `summary`.
template <class T>
void write_elements(const std::string& file, const T* elements, std::size_t count,
                    const std::vector<T>& summary) {
  const std::size_t end = std::min<std::size_t>(count, 1 << 20);
  std::ofstream out(file, std::ios::binary);
  const auto write = [&](const T* first, std::size_t size) {
    out.write(reinterpret_cast<const char*>(first), size * sizeof(T));
  };
  write(elements, end);
  if (count == end) return;
  write(elements + count - end, end);
  write(summary.data(), summary.size());
}

template <class Stored, class T>
void write_floats(const std::string& file, const std::vector<char>& contents) {
  const T* const first = reinterpret_cast<const T*>(contents.data());
  const std::vector<Stored> values(first, first + contents.size() / sizeof(T));
  constexpr std::size_t group = 256;
  std::vector<Stored> means(values.size() / group + 1);
  for (std::size_t i = 0; i < values.size(); ++i) means[i / group] += values[i] / group;
  write_elements(file, values.data(), values.size(), means);
}

// Addresses and padding differ from run to run, so vectors that hold them are left out.
template <class T>
void write_vector(const std::string& name, const std::vector<char>& contents) {
  if constexpr (std::is_floating_point_v<T>) {
    write_floats<T, T>(name + (sizeof(T) == 4 ? ".float32" : ".float64"), contents);
  } else if constexpr (std::is_class_v<T> && sizeof(T) == 2 && std::is_convertible_v<T, float>) {
    write_floats<float, T>(name + ".float16", contents);
  } else if constexpr (std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>) {
    const std::string digest = std::to_string(digest_of(contents));
    write_elements(name + ".exact", contents.data(), contents.size(),
                   std::vector<char>(digest.begin(), digest.end()));
  }
}

inline std::vector<char> contents_of(const Vector& vector) {
  std::vector<char> contents(vector.bytes);
  cudaDeviceSynchronize();
  cudaMemcpy(contents.data(), vector.start, vector.bytes, cudaMemcpyDeviceToHost);
  return contents;
}

static inline cudaError_t before_launch() {
  for (Vector& vector : vectors) vector.digest_before = digest_of(contents_of(vector));
  return cudaSuccess;
}

static inline cudaError_t after_launch() {
  int number = 0;
  for (const Vector& vector : vectors) {
    const std::string name = std::to_string(++number);
    const std::vector<char> contents = contents_of(vector);
    vector.write(name, contents);
    if (digest_of(contents) != vector.digest_before) std::ofstream{name + ".changed"};
  }
  return cudaGetLastError();
}

}  // namespace tunedb_dump

THRUST_NAMESPACE_BEGIN

// It lists each vector, and fills it with a pattern so that no earlier result can be found in it.
template <class T>
struct tunedb_allocator : device_allocator<T> {
  template <class Other>
  struct rebind {
    using other = tunedb_allocator<Other>;
  };
  tunedb_allocator() = default;
  template <class Other>
  __host__ __device__ tunedb_allocator(const tunedb_allocator<Other>&) {}

  device_ptr<T> allocate(std::size_t count) {
    const device_ptr<T> start = device_allocator<T>::allocate(count);
    cudaMemset(start.get(), 0xa5, count * sizeof(T));
    tunedb_dump::vectors.push_back({start.get(), count * sizeof(T), tunedb_dump::write_vector<T>, 0});
    return start;
  }
  void deallocate(device_ptr<T> start, std::size_t count) noexcept {
    tunedb_dump::vectors.remove_if(
        [&](const tunedb_dump::Vector& vector) { return vector.start == start.get(); });
    device_allocator<T>::deallocate(start, count);
  }
};

THRUST_NAMESPACE_END

#define device_allocator tunedb_allocator
#include <thrust/device_vector.h>
#undef device_allocator
#define cudaProfilerStart tunedb_dump::before_launch
#define cudaProfilerStop tunedb_dump::after_launch
