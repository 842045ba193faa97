// How a kernel reports a failed check to faults.js. It goes in the namespace js, after Int.

// The host reads this. One store writes it, so two threads cannot mix their reports.
struct alignas(16) Fault {
  double value;
  unsigned long long length_and_site;
};

__device__ inline void report(js::Fault *fault, int site, double value = 0, Int length = 0) {
  if (*(volatile unsigned long long *)&fault->length_and_site) return;
  *fault = js::Fault{value, (unsigned long long)length << 24 | site};
  __threadfence_system();
}
