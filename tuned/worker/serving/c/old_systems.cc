// A new g++ and glibc make ordinary code refer to these, which older systems lack. With its own, a carried runtime needs
// no more than TVM's wheels do, which is manylinux_2_28. services/runtime_kit.py sees to the functions that glibc moved.
#include <new>
#include <sstream>

char single_threaded __asm__("__libc_single_threaded") = false;

[[noreturn]] void bad_length() __asm__("_ZSt28__throw_bad_array_new_lengthv");
void bad_length() { throw std::bad_array_new_length(); }

void text_stream(void*) __asm__("_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev");
void text_stream(void* place) { new (place) std::ostringstream(std::ios::out); }

void two_way_stream(void*) __asm__("_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEC1Ev");
void two_way_stream(void* place) { new (place) std::stringstream(std::ios::in | std::ios::out); }

void copied_error(void*, void*) __asm__("_ZNSt13runtime_errorC2ERKS_");
void moved_error(void*, void*) __asm__("_ZNSt13runtime_errorC2EOS_");
void moved_error(void* to, void* from) { copied_error(to, from); }

#if _GLIBCXX_RELEASE >= 13
template void std::string::_M_replace_cold(char*, size_t, const char*, size_t, size_t);
#endif

void streams_are_ready() __asm__("_ZSt21ios_base_library_initv");
void streams_are_ready() {}

[[noreturn]] void terminated(void*) __asm__("__cxa_call_terminate");
void terminated(void*) { __builtin_abort(); }

long older_strtol(const char*, char**, int) __asm__("strtol");
long newer_strtol(const char*, char**, int) __asm__("__isoc23_strtol");
long newer_strtol(const char* text, char** end, int base) { return older_strtol(text, end, base); }

unsigned long older_strtoul(const char*, char**, int) __asm__("strtoul");
unsigned long newer_strtoul(const char*, char**, int) __asm__("__isoc23_strtoul");
unsigned long newer_strtoul(const char* text, char** end, int base) { return older_strtoul(text, end, base); }
