#include "support/faults.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <new>
#include <string>

namespace quern::test {
namespace {

std::atomic<bool> armed;
std::atomic<Call> faulty_call;
std::atomic<int> calls_left;
std::atomic<int> fault;
std::atomic<int> mappings;

bool strikes(Call call) {
  return armed && call == faulty_call && fault != kNoUnnamedFiles && calls_left-- == 0;
}

bool fails(Call call) {
  if (!strikes(call)) return false;
  errno = fault;
  return true;
}

template <class Transfer>
ssize_t transfer(Call call, std::size_t size, Transfer real) {
  if (fault == kCorruptSpill || !fails(call)) return real(size);
  return fault == kShortTransfer ? real((size + 1) / 2) : -1;
}

}  // namespace

Fault::Fault(Call call, int index, int error) {
  faulty_call = call;
  calls_left = index;
  fault = error;
  armed = true;
}
Fault::~Fault() { armed = false; }
bool Fault::struck() { return calls_left < 0; }
int Fault::live_mappings() { return mappings; }

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses the
// names
#define WRAP(result, name, parameters)        \
  extern "C" result __real_##name parameters; \
  extern "C" result __wrap_##name parameters

WRAP(int, open, (const char* path, int flags, unsigned mode)) {
  if (armed && fault == kNoUnnamedFiles && (flags & O_TMPFILE) == O_TMPFILE) {
    calls_left = -1;
    errno = EOPNOTSUPP;
    return -1;
  }
  return fails(Call::open) ? -1 : __real_open(path, flags, mode);
}
WRAP(int, mkdir, (const char* path, unsigned mode)) {
  return fails(Call::rename) ? -1 : __real_mkdir(path, mode);
}
WRAP(ssize_t, read, (int file, void* to, std::size_t size)) {
  return transfer(Call::read, size, [&](std::size_t part) { return __real_read(file, to, part); });
}
WRAP(ssize_t, pread, (int file, void* to, std::size_t size, off_t at)) {
  return transfer(Call::read, size,
                  [&](std::size_t part) { return __real_pread(file, to, part, at); });
}
WRAP(ssize_t, write, (int file, const void* from, std::size_t size)) {
  return transfer(Call::write, size,
                  [&](std::size_t part) { return __real_write(file, from, part); });
}
WRAP(ssize_t, pwrite, (int file, const char* from, std::size_t size, off_t at)) {
  if (fault == kCorruptSpill && strikes(Call::write)) {
    std::string damaged(from, size);
    damaged[size / 2] ^= 4;
    return __real_pwrite(file, damaged.data(), size, at);
  }
  return transfer(Call::write, size,
                  [&](std::size_t part) { return __real_pwrite(file, from, part, at); });
}
WRAP(int, fsync, (int file)) { return fails(Call::sync) ? -1 : __real_fsync(file); }
WRAP(int, rename, (const char* from, const char* to)) {
  return fails(Call::rename) ? -1 : __real_rename(from, to);
}
WRAP(int, renameat2, (int here, const char* from, int there, const char* to, unsigned flags)) {
  return fails(Call::rename) ? -1 : __real_renameat2(here, from, there, to, flags);
}
WRAP(int, linkat, (int here, const char* from, int there, const char* to, int flags)) {
  return fails(Call::rename) ? -1 : __real_linkat(here, from, there, to, flags);
}
WRAP(void*, mmap, (void* at, std::size_t size, int protection, int flags, int file, off_t offset)) {
  if (fails(Call::allocate)) return MAP_FAILED;
  ++mappings;
  return __real_mmap(at, size, protection, flags, file, offset);
}
WRAP(void*, mremap, (void* at, std::size_t size, std::size_t new_size, int flags)) {
  return fails(Call::allocate) ? MAP_FAILED : __real_mremap(at, size, new_size, flags);
}
WRAP(int, munmap, (void* at, std::size_t size)) {
  --mappings;
  return __real_munmap(at, size);
}
WRAP(void*, _Znwm, (std::size_t size)) {  // operator new
  if (strikes(Call::allocate)) throw std::bad_alloc();
  return __real__Znwm(size);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

}  // namespace quern::test
