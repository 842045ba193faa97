namespace js {

// The host reads this. One store writes it, so two threads cannot mix their reports.
struct alignas(16) Report {
  double value;
  unsigned long long length_and_site;
};

// Tells the host of a failed check, unless another thread already has.
__device__ inline void report(Report *to, int site, double value = 0, long long length = 0) {
  if (*(volatile unsigned long long *)&to->length_and_site) return;
  *to = Report{value, (unsigned long long)length << 24 | site};
  __threadfence_system();
}

}  // namespace js
