// Loading a shared library so that it and the rest of the process cannot reach each other.
//
// It is loaded from a copy in memory, so its file may be replaced or overwritten afterwards. The copy's symbols are
// edited first: it calls its own functions and those of our other private libraries, whatever the process has under the
// same names. RTLD_DEEPBIND would also bypass a preloaded malloc, and dlmopen's second libc does not survive a fork.
#ifndef TUNEDECK_PRIVATE_LIBRARY_H
#define TUNEDECK_PRIVATE_LIBRARY_H
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)
namespace tunedeck {

struct PrivateLibrary {
  int file = -1;  // it stays open, because debuggers and backtraces read a library through its name
  size_t size = 0;
  void* handle = nullptr;
  char path[192] = "";

  // False, with errno set, if it cannot be read.
  bool copy(const char* source) {
    const int close_on_exec = 1, original = open(source, O_RDONLY | O_CLOEXEC);
    if (original < 0) return false;
    file = syscall(SYS_memfd_create, "tunedeck", close_on_exec);
    ssize_t sent = -1;
    while (file >= 0 && (sent = sendfile(file, original, nullptr, 1 << 30)) > 0) size += sent;
    close(original);
    return sent == 0;
  }

  // As ../private_copy.py works it out.
  uint64_t checksum() const {
    uint64_t sum = size;
    with_content([&](char* content) {
      for (size_t at = 0; at < size; at += sizeof sum) sum += *reinterpret_cast<uint64_t*>(content + at);
    });
    return sum;
  }

  // Gives null if it fails, and dlerror says why. `providers` ends with a null. Other libraries can find this one only
  // by `soname`, which must be no longer than the one that it has, and not at all if that is null.
  void* load(void* const* providers, const char* soname) {
    with_content([&](char* content) { isolate(content, providers, soname); });
    // The dynamic linker takes a path that it has seen for the library that it then was. A descriptor's number comes
    // again, so the path also spells out the time.
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char process[24] = "";
    char* end = path + sprintf(path, "/proc/%s/fd/", readlink("/proc/self", process, 23) > 0 ? process : "self");
    for (uint64_t bits = uint64_t(now.tv_sec) << 30 | now.tv_nsec; bits; bits /= 2) end = stpcpy(end, bits % 2 ? "./" : "/");
    sprintf(end, "%d", file);
    return handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  }

  // Frees the memory of bytes that will not be read again.
  void discard(size_t start, size_t end) const {
    fallocate64(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
  }

  void unload() {
    if (handle) dlclose(handle);
    if (file >= 0) close(file);
  }

 private:
  template <class Work>
  void with_content(Work work) const {
    void* content = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (content == MAP_FAILED) return;
    work(static_cast<char*>(content));
    munmap(content, size);
  }

  static void isolate(char* content, void* const* providers, const char* soname) {
    const auto& header = *reinterpret_cast<ElfW(Ehdr)*>(content);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_ehsize != sizeof header) return;  // dlopen will refuse it
    const auto* sections = reinterpret_cast<ElfW(Shdr)*>(content + header.e_shoff);
    for (const auto* section = sections; section < sections + header.e_shnum; section++) {
      char *start = content + section->sh_offset, *end = start + section->sh_size;
      if (section->sh_type == SHT_DYNSYM)
        for (auto* symbol = reinterpret_cast<ElfW(Sym)*>(start) + 1; (char*)symbol < end; symbol++)
          bind(*symbol, content + sections[section->sh_link].sh_offset + symbol->st_name, providers);
      if (section->sh_type == SHT_DYNAMIC)
        for (auto* entry = reinterpret_cast<ElfW(Dyn)*>(start); (char*)entry < end; entry++)
          rename(*entry, content + sections[section->sh_link].sh_offset, soname);
    }
  }

  static void bind(ElfW(Sym) & symbol, const char* name, void* const* providers) {
    if (symbol.st_shndx != SHN_UNDEF) {
      symbol.st_other = (symbol.st_other & ~3) | STV_PROTECTED;
      if (ELF64_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE)  // the process has only one of each of those
        symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
    } else if (void* address = provided(name, providers)) {  // glibc takes an absolute symbol as it is since 2.28
      symbol.st_shndx = SHN_ABS;
      symbol.st_value = reinterpret_cast<uintptr_t>(address);
      symbol.st_other = STV_HIDDEN;
    }
  }

  // What they define themselves. dlsym also finds what they take from libc and its kin.
  static void* provided(const char* name, void* const* providers) {
    for (; providers && *providers; providers++) {
      void *address = dlsym(*providers, name), *own, *defining;
      Dl_info about;
      if (address && !dlinfo(*providers, RTLD_DI_LINKMAP, &own) &&
          dladdr1(address, &about, &defining, RTLD_DL_LINKMAP) && own == defining)
        return address;
    }
    return nullptr;
  }

  static void rename(ElfW(Dyn) & entry, char* strings, const char* soname) {
    if (entry.d_tag != DT_SONAME && entry.d_tag != DT_NEEDED) return;
    char* name = strings + entry.d_un.d_val;
    if (entry.d_tag == DT_SONAME && soname) strncpy(name, soname, strlen(name));
    else if (entry.d_tag == DT_SONAME || !strncmp(name, "libtvm_", 7)) entry.d_tag = DT_DEBUG;  // which is ignored
  }
};

}  // namespace tunedeck
#pragma GCC visibility pop
#endif
