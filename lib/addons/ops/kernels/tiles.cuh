// A warp's products of small matrices that lie in shared memory, on the tensor cores where they can
// be. Either way a result lies in tiles of 16 × 8, as those cores give it: a lane has the rows
// lane / 4 and 8 further on, and of each the columns 2 × (lane % 4) and the next.
#pragma once

#include "elements.cuh"

#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 800
#define HAS_TENSOR_CORES

__device__ inline unsigned shared_address(const void *pointer) {
  return unsigned(__cvta_generic_to_shared(pointer));
}

// Loads four matrices of 8 × 8. Each lane gives the address of one row.
template <bool IsTransposed>
__device__ inline void load_matrices(unsigned (&to)[4], const void *row) {
#define LOAD(kind)                                                                        \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" kind ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                       \
               : "r"(shared_address(row))                                                 \
               : "memory")
  if constexpr (IsTransposed)
    LOAD(".trans");
  else
    LOAD("");
#undef LOAD
}

template <class In>
__device__ inline void add_product(float (&sums)[4], const unsigned (&a)[4], const unsigned *b) {
#define MULTIPLY(type)                                                       \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
  if constexpr (is_same<In, Half>)
    MULTIPLY("f16");
  else
    MULTIPLY("bf16");
#undef MULTIPLY
}

template <class In>
__device__ inline unsigned narrow_pair(float first, float second) {
  unsigned pair;
  if constexpr (is_same<In, Half>)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
#endif

// Copies a pack into shared memory, or zeros. It may not land until `finish_copies`.
template <int Width, class In>
__device__ inline void start_copy(In *to, const In *from, bool is_inside) {
#ifdef HAS_TENSOR_CORES
  if constexpr (sizeof(In) * Width == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(is_inside ? 16 : 0)
                 : "memory");
  } else
#endif
    *reinterpret_cast<Pack<In, Width> *>(to) =
        is_inside ? load_pack<Width>(from) : Pack<In, Width>{};
}

__device__ inline void finish_copies() {
#ifdef HAS_TENSOR_CORES
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// The padding puts the starts of eight rows into different banks.
template <class In, int Size>
constexpr int PITCH = Size + PACK_BYTES / sizeof(In);

// Adds a × bᵀ, where both have rows of `Size` elements.
template <int Size, class T, int Down, int Across, class In>
__device__ inline void add_row_products(T (&sums)[Down][Across][4], const In *a, const In *b) {
  constexpr int pitch = PITCH<In, Size>;
  const int lane = threadIdx.x % 32;
#ifdef HAS_TENSOR_CORES
  if constexpr (sizeof(In) == 2) {
#pragma unroll
    for (int k = 0; k < Size; k += 16) {
      unsigned left[Down][4], right[4];
#pragma unroll
      for (int i = 0; i < Down; i++)
        load_matrices<false>(left[i], a + (16 * i + lane % 16) * pitch + k + lane / 16 * 8);
#pragma unroll
      for (int j = 0; j < Across; j += 2) {
        load_matrices<false>(right,
                             b + (8 * j + lane / 16 * 8 + lane % 8) * pitch + k + (lane & 8));
#pragma unroll
        for (int i = 0; i < Down; i++) {
          add_product<In>(sums[i][j], left[i], right);
          add_product<In>(sums[i][j + 1], left[i], right + 2);
        }
      }
    }
  } else
#endif
  {
    constexpr int WIDTH = PACK_BYTES / sizeof(In);
#pragma unroll 2
    for (int k = 0; k < Size; k += WIDTH) {
      Pack<In, WIDTH> left[2 * Down];
#pragma unroll
      for (int i = 0; i < 2 * Down; i++)
        left[i] = load_pack<WIDTH>(a + (8 * i + lane / 4) * pitch + k);
#pragma unroll
      for (int j = 0; j < 2 * Across; j++) {
        const auto right = load_pack<WIDTH>(b + (j / 2 * 8 + lane % 4 * 2 + j % 2) * pitch + k);
#pragma unroll
        for (int n = 0; n < 2 * Down * WIDTH; n++) {
          const int i = n % (2 * Down), c = n / (2 * Down);
          sums[i / 2][j / 2][i % 2 * 2 + j % 2] += widen(left[i].items[c]) * widen(right.items[c]);
        }
      }
    }
  }
}

// Adds a × b, where a is an earlier result.
template <class T, int Down, int Across, int Inner, class In>
__device__ inline void add_products(T (&sums)[Down][Across][4], const T (&a)[Down][Inner][4],
                                    const In *b) {
  constexpr int pitch = PITCH<In, 8 * Across>;
  const int lane = threadIdx.x % 32;
#ifdef HAS_TENSOR_CORES
  if constexpr (sizeof(In) == 2) {
#pragma unroll
    for (int k = 0; k < Inner; k += 2) {
      unsigned left[Down][4], right[4];
#pragma unroll
      for (int n = 0; n < 4 * Down; n++) {
        const float *pair = &a[n / 4][k + n % 4 / 2][n % 2 * 2];
        left[n / 4][n % 4] = narrow_pair<In>(pair[0], pair[1]);
      }
#pragma unroll
      for (int j = 0; j < Across; j += 2) {
        load_matrices<true>(right, b + (8 * k + lane % 16) * pitch + 8 * j + lane / 16 * 8);
#pragma unroll
        for (int i = 0; i < Down; i++) {
          add_product<In>(sums[i][j], left[i], right);
          add_product<In>(sums[i][j + 1], left[i], right + 2);
        }
      }
    }
  } else
#endif
  {
#pragma unroll
    for (int k = 0; k < 2 * Inner; k++) {
      // Each of the four lanes that share some rows has two columns of a tile of `a`.
#pragma unroll 1
      for (int owner = 0; owner < 4; owner++) {
        T left[2 * Down];
#pragma unroll
        for (int i = 0; i < 2 * Down; i++)
          left[i] = __shfl_sync(~0U, a[i / 2][k / 2][i % 2 * 2 + k % 2], owner, 4);
        const In *row = b + (k / 2 * 8 + 2 * owner + k % 2) * pitch + lane % 4 * 2;
#pragma unroll
        for (int j = 0; j < Across; j++) {
          const auto right = load_pack<2>(row + 8 * j);
#pragma unroll
          for (int n = 0; n < 4 * Down; n++)
            sums[n / 4][j][n % 4] += left[n / 2] * widen(right.items[n % 2]);
        }
      }
    }
  }
}
